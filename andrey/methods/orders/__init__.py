"""Searches over orders of the variables, each variable taking parents from those before it."""
