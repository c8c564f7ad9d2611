"""Bayesian networks: their distributions, sampling, and BIF files."""
