"""Scores in words."""

from typing import Any

from andrey.errors import printable

_LISTS = {
    "missing": "Missing",
    "extra": "Extra",
    "reversed": "Reversed, as estimated",
    "other_marks": "Marked otherwise, as estimated",
}
_AIDS = {"parent_aid": "parents", "ancestor_aid": "ancestors", "oset_aid": "optimal sets"}


def describe(scores: dict[str, Any]) -> str:
    lines = [
        f"SHD           {scores['shd']} (no edges at all: {scores['empty_shd']})",
        f"Endpoint SHD  {scores['shd_endpoint']} (no edges at all: {scores['empty_shd_endpoint']})",
    ]
    for part in ("skeleton", "arrow"):
        precision, recall = (_share(scores[f"{part}_{name}"]) for name in ("precision", "recall"))
        lines.append(f"{part.capitalize():<14}precision {precision}, recall {recall}")
    if "aid_pairs" in scores:
        lines.append(f"{'AID':<14}{_distances(scores)}")
    for key, title in _LISTS.items():
        if scores[key]:
            lines += ["", f"{title}:"]
            lines += [f"  {printable(a)} {mark} {printable(b)}" for a, mark, b in scores[key]]
    return "\n".join(lines)


def _distances(scores: dict[str, Any]) -> str:
    counts = [f"{name} {scores[key]}" for key, name in _AIDS.items() if scores[key] is not None]
    reason = f" {scores['aid_note']}" if scores["aid_note"] else ""
    if not counts:
        return reason.strip()
    return f"{', '.join(counts)} (effects wrongly identified, of {scores['aid_pairs']}){reason}"


def _share(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
