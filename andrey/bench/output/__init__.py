"""A summary as tables and figures, in each format."""
