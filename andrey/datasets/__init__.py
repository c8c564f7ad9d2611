"""Simulators and published data."""
