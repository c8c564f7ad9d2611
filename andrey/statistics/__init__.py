"""What tests and scores are computed from: correlations, counts and gaps."""
