"""Rows in time order: their steps and units, what is taken out of them, and their window."""
