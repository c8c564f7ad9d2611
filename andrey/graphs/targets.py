"""What a result's metadata say of its environments, and of what each one changed."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec


class Change(msgspec.Struct):
    environment: str
    column: str
    kind: Literal["same", "shifted", "rescaled", "set", "changed"]
    confidence: float | None = None  # None for a target that was named

    def __str__(self) -> str:
        """What happened to the column, and how that is known."""
        if self.confidence is not None:
            return (
                f"{self.kind}, {'over 99%' if self.confidence > 0.99 else f'{self.confidence:.0%}'}"
            )
        return {"set": "set, as named", "same": "named, but unchanged"}.get(
            self.kind, f"named, but only {self.kind}"
        )


class EnvironmentFacts(msgspec.Struct):
    column: str
    rows: dict[str, int]
    drift: float
    changes: list[Change]
    are_targets_fixed: bool = False

    def by_environment(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {name: [] for name in self.rows}
        for change in self.changes:
            found.setdefault(change.environment, []).append(change)
        return found


def environments_in(metadata: Mapping[str, Any]) -> EnvironmentFacts | None:
    """None if there are none. A file that someone has edited can still be printed and drawn."""
    try:
        return msgspec.convert(metadata.get("environments"), EnvironmentFacts | None)
    except msgspec.ValidationError:
        return None
