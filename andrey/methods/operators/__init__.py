"""Searches that insert, delete or reverse one edge at a time, in a DAG or an equivalence class.

Both use one engine. In the DAGs of a class, the parents of y are its compelled parents and any one
clique of its undirected neighbours. So each of Chickering's (2002) operators edits one such family,
and a DAG is the case with no undirected neighbours.
"""
