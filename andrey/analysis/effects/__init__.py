"""The effect of one variable on another."""
