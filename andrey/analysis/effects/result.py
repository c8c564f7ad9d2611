"""What `andrey.effect` returns, as an object, in words and as JSON."""

from dataclasses import asdict, dataclass
from typing import Any

from andrey.errors import InputError, quoted

Arrow = tuple[str, str]


@dataclass(frozen=True)
class Estimate:
    """The effect in some of the graphs of a class, with an interval that takes those as given."""

    value: float
    low: float
    high: float
    standard_error: float
    adjustment: tuple[str, ...] | None  # None if no causal path leaves the effect anything but 0
    assuming: tuple[tuple[Arrow, ...], ...]  # it holds if all the arrows of any one entry do
    rows: int


@dataclass(frozen=True)
class Contrast:
    """One change of the cause: a rise by one unit, or a switch from the baseline to `level`."""

    level: str | None
    estimates: tuple[Estimate, ...]  # every possible effect, from the lowest
    interval: tuple[float, float] | None  # over all of them, and over the resamples' graphs


@dataclass(frozen=True)
class Resampling:
    """Counts of halves of the rows, by what their graphs say of the effect."""

    resamples: int
    without_path: int
    unidentified: int
    failed: int  # the graph or the regression could not be fitted


@dataclass(frozen=True)
class Effect:
    """The total effect of `cause` on `outcome`. `print` it for what it means."""

    cause: str
    outcome: str
    status: str  # "identified", "open" (several effects are possible) or "unidentifiable"
    reason: str | None  # why it is unidentifiable
    confidence: float
    baseline: str | None  # the level of a categorical cause that the others are compared with
    event: str | None  # the level of a categorical outcome whose chance changes
    contrasts: tuple[Contrast, ...]
    open_edges: tuple[Arrow, ...]  # their directions would settle the effect
    resampling: Resampling | None
    notes: tuple[str, ...]

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        """Every possible effect; none if it is unidentifiable."""
        return self._only_contrast().estimates

    @property
    def estimate(self) -> float | None:
        """The effect, if the graph allows just one."""
        return self.estimates[0].value if self.status == "identified" else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self._only_contrast().interval

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return "\n".join([self.describe(), *(f"Note: {note}" for note in self.notes)])

    def describe(self) -> str:
        """The finding. `str` adds the notes."""
        subject = f"The effect of {self.cause!r} on {self.outcome!r}"
        if self.status == "unidentifiable":
            return f"{subject} is not identifiable by adjustment. {self.reason}"
        lines = []
        if self.status == "open":
            edges = ", ".join(f"{a!r} --- {b!r}" for a, b in self.open_edges)
            plural = "s" * (len(self.open_edges) > 1)
            lines.append(f"{subject} is open. The direction{plural} of {edges} would settle it.")
        for contrast in self.contrasts:
            lines += self._contrast_lines(contrast)
        if self.resampling:
            count, without_path, unidentified, failed = asdict(self.resampling).values()
            lines.append(
                f"Of {count} resampled graphs, {without_path} have no causal path"
                + f", {unidentified} leave the effect unidentifiable" * (unidentified > 0)
                + f", {failed} could not be fitted" * (failed > 0)
                + "."
            )
        return "\n".join(lines)

    def _contrast_lines(self, contrast: Contrast) -> list[str]:
        action = f"Raising {self.cause!r} by 1"
        if contrast.level is not None:
            action = f"Switching {self.cause!r} from {self.baseline!r} to {contrast.level!r}"
        target = repr(self.outcome)
        if self.event is not None:
            target = f"the chance that {target} is {self.event!r}"
        if self.status == "identified":
            lines = [f"{action} changes {target} by {self._amount(contrast.estimates[0])}."]
        else:
            lines = [f"{action} changes {target} by one of these:"]
            lines += [f"  If {_conditions(e)}: {self._amount(e)}." for e in contrast.estimates]
        if self.resampling:
            span = _span(*contrast.interval) if contrast.interval else "unbounded"
            lines.append(
                f"  With the uncertainty of the graph, the {self._percent} interval is {span}."
            )
        return lines

    def _amount(self, estimate: Estimate) -> str:
        if estimate.adjustment is None:
            return "0, as the graph has no causal path"
        return (
            f"{estimate.value:+.3g} ({self._percent} interval {_span(estimate.low, estimate.high)})"
            f", adjusting for {quoted(estimate.adjustment, 12) or 'nothing'}"
        )

    @property
    def _percent(self) -> str:
        return f"{100 * self.confidence:g}%"

    def _only_contrast(self) -> Contrast:
        if len(self.contrasts) > 1:
            raise InputError(f"{self.cause!r} has an effect for each level: see `contrasts`.")
        return self.contrasts[0]


def _span(low: float, high: float) -> str:
    return f"{low:.3g} to {high:.3g}"


def _conditions(estimate: Estimate) -> str:
    options = (" and ".join(f"{a!r} --> {b!r}" for a, b in one) for one in estimate.assuming)
    return ", or if ".join(options)
