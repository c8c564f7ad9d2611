"""Precision, recall and F1, from counts."""


def shares(name: str, right: int, claimed: int, actual: int) -> dict[str, float | None]:
    """A share with nothing to count is None."""
    return {
        f"{name}_precision": right / claimed if claimed else None,
        f"{name}_recall": right / actual if actual else None,
        f"{name}_f1": 2 * right / (claimed + actual) if claimed + actual else None,
    }
