"""Scores in words."""

from typing import Any

from andrey.errors import printable

_LISTS = {
    "missing": "Missing",
    "extra": "Extra",
    "reversed": "Reversed, as estimated",
    "other_marks": "Marked otherwise, as estimated",
}
_YARDSTICKS = {
    "shd_dag": ("DAG SHD", "against the true DAG"),
    "shd_class": ("Class SHD", "both as equivalence classes"),
}
_SHARES = ("precision", "recall", "f1")
_AIDS = {"parent_aid": "parents", "ancestor_aid": "ancestors", "oset_aid": "optimal sets"}


def describe(scores: dict[str, Any]) -> str:
    lines = [
        f"SHD           {scores['shd']} (no edges at all: {scores['empty_shd']})",
        f"Endpoint SHD  {scores['shd_endpoint']} (no edges at all: {scores['empty_shd_endpoint']})",
    ]
    for key, (title, meaning) in _YARDSTICKS.items():
        if scores[key] is not None:
            lines.append(f"{title:<14}{scores[key]} ({meaning})")
    for part in ("skeleton", "arrow", *(("link", "summary") if "link_f1" in scores else ())):
        precision, recall, f1 = (_share(scores[f"{part}_{name}"]) for name in _SHARES)
        lines.append(f"{part.capitalize():<14}precision {precision}, recall {recall}, F1 {f1}")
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
