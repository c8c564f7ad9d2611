"""Local scores."""
