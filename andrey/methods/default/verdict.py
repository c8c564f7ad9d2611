"""What the default says of its model: the choice, its grounds, and whether it fits."""

from typing import Any

from andrey.methods.default.penalty import mean_gain
from andrey.methods.default.reading import Reading
from andrey.models import Families, Model
from andrey.models.curved import CurvedModel
from andrey.notes import Note, Topic, note
from andrey.statistics.residuals import AbsentGains

_MOST_EDGES_TESTED = 40
_FEWEST_MISFITS, _MOST_MISFITS = 2, 0.25  # edges, and their share
_MOST_MEAN_GAIN = 1.6  # of the absent edges, which chance puts at 1


def described(reading: Reading, model: Model) -> dict[str, Any]:
    """For `metadata["model"]`. The evidence is in units of twice a log-likelihood."""
    keywords, found = model.keywords(), model.findings()
    findings = model.problem.table.findings
    return {
        "name": keywords["model"],
        "factors": keywords.get("factors", 0),
        "summary": _summary(reading, model, found),
        "evidence": {key: round(value, 1) for key, value in reading.evidence.items()},
        "outlying_rows": list(findings.outlying_rows or ()) if findings else [],
        **found,
    }


def _summary(reading: Reading, model: Model, found: dict[str, Any]) -> str:
    name, factors = model.keywords()["model"], model.keywords().get("factors", 0)
    parts = ["tables of counts" if model.counts_levels else name]
    if reading.reason:
        parts[0] += f", because {reading.reason}"
    if latent := len(found.get("latent", ())):
        parts.append(f"{latent} coarse column{'s' * (latent > 1)} read as latent")
    if factors:
        parts.append(f"{factors} hidden factor{'s' * (factors > 1)}")
    if reading.lines:
        parts.append("the noise is not Gaussian, which can show directions")
    return "; ".join(parts)


def notes_on_fit(model: Model, dag: Families, absent: AbsentGains) -> list[Note]:
    """A straight model has passed the look for curves. Any may still leave dependence behind."""
    if isinstance(model, CurvedModel):
        edges = [
            (x, y) for y, own in enumerate(dag) for x in sorted(own) if model.basis.is_smooth[y]
        ]
        edges = edges[:: len(edges) // _MOST_EDGES_TESTED + 1]
        failed = [(x, y) for x, y in edges if not model.fits.holds(y, dag[y], x)]
        if len(failed) >= max(_FEWEST_MISFITS, _MOST_MISFITS * len(edges)):
            names = sorted({model.problem.names()[y] for _, y in failed})
            return [_no_model_fits(names, len(failed), len(edges))]
    elif (gain := mean_gain(absent)) > _MOST_MEAN_GAIN:
        return [_many_weak_links(gain)]
    return []


@note(Topic.MODEL)
def _no_model_fits(columns: list[str], failed: int, tested: int) -> str:
    return (
        f"No model fits well: on {failed} of the {tested} edges tested, the noise that is left "
        "still depends on the cause. The links are safer than the directions."
    )


@note(Topic.MODEL)
def _many_weak_links(mean_gain: float) -> str:
    return (
        f"No sparse graph fits well: the pairs without an edge are {mean_gain:.1f} times as "
        "dependent as chance would make them. Expect many weak links, or hidden causes."
    )
