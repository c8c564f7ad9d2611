"""Methods for time series, and the way from any method that takes lags to its window."""
