"""The typed table, and how one is made from an array, a DataFrame or a file."""
