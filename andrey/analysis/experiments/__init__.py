"""Choosing what to set next."""
