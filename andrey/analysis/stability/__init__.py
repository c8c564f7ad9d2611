"""How often each edge is found again on other rows."""
