"""What follows a graph with lags: its window, its resamples, and responses over time."""
