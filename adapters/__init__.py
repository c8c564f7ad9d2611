"""One folder per peer package: its pins, its calls, and its output as endpoint marks.

This code also runs inside the peers' environments, where Andrey is not installed. It therefore
imports only NumPy and its own modules, and imports a peer only when a method is prepared.
"""

PACKAGES = {
    "baseline": "baseline",
    "causal-learn": "causal_learn",
    "flopsearch": "flopsearch",
    "gcastle": "gcastle",
    "gies": "gies",
    "lingam": "lingam",
    "pgmpy": "pgmpy",
    "pyagrum": "pyagrum",
    "tigramite": "tigramite",
    "xges": "xges",
}
"""The name of each package in a campaign, and its folder."""
