from andrey.methods.pc.search import pc

__all__ = ["pc"]
