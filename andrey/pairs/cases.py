"""The four ways in which two variables can be related, and the answer that names none."""

FORWARD, BACKWARD, COMMON_CAUSE, INDEPENDENT = CASES = (
    "x->y",
    "y->x",
    "common_cause",
    "independent",
)
UNDECIDED = "undecided"
