"""What to do with a graph and its data: stability, fit, effects, scores and parameters."""
