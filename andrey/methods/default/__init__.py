"""The default method: examine the table, choose a model, search, and orient."""
