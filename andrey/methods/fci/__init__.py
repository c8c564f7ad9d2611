from andrey.methods.fci.search import fci, gfci

__all__ = ["fci", "gfci"]
