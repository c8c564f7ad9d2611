"""Scores in words."""

from typing import Any

from andrey.result import printable

_LISTS = {
    "missing": "Missing",
    "extra": "Extra",
    "reversed": "Reversed, as estimated",
    "other_marks": "Marked otherwise, as estimated",
}


def describe(scores: dict[str, Any]) -> str:
    lines = [
        f"SHD           {scores['shd']} (no edges at all: {scores['empty_shd']})",
        f"Endpoint SHD  {scores['shd_endpoint']} (no edges at all: {scores['empty_shd_endpoint']})",
    ]
    for part in ("skeleton", "arrow"):
        precision, recall = (_share(scores[f"{part}_{name}"]) for name in ("precision", "recall"))
        lines.append(f"{part.capitalize():<14}precision {precision}, recall {recall}")
    for key, title in _LISTS.items():
        if scores[key]:
            lines += ["", f"{title}:"]
            lines += [f"  {printable(a)} {mark} {printable(b)}" for a, mark, b in scores[key]]
    return "\n".join(lines)


def _share(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
