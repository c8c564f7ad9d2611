"""What to do with a graph and its data: test its edges, score it, fit its parameters."""
