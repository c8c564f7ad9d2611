"""One module or folder per algorithm, and the registry that describes them."""
