"""Testing a graph against its data."""
