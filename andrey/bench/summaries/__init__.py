"""From records to results, paired comparisons and tests."""
