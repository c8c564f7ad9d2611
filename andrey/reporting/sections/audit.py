"""The table's columns, and the notes on it."""

from typing import Any

from andrey.data.inspection import inspect
from andrey.notes import grouped
from andrey.reporting.study import Study


def facts(study: Study) -> dict[str, Any]:
    inspection = inspect(study.data)
    notes = list(study.result.metadata["notes"])
    # A search repeats the audit's notes, but the default drops those that its model makes untrue.
    if not study.model and study.table.recipe is None and not study.table.environments:
        notes += [note for note in inspection.notes if not any(note in other for other in notes)]
    return {"inspection": inspection, "notes": grouped(notes)}
