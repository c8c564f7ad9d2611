"""Filling the cache of compiled code, by small fits in processes of their own.

Numba compiles one kernel at a time in a process, so only more processes can use more cores.
"""
