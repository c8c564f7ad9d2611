"""The studies behind docs/calibration.md. Each table is a function that yields its rows."""
