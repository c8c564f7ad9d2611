"""Rows from several experiments or sites: one graph, whose equations some environments change."""
