"""Drawings, charts and the report."""
