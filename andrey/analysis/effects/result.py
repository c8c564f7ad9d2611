"""What `andrey.effect` returns, as an object, in words and as JSON."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from andrey.errors import InputError, quoted
from andrey.listing import figure
from andrey.notes import note_lines

Arrow = tuple[str, str]

_MOST_SHOWN = 8  # possible effects, or ways to one of them
_WIDTH = 100
_BEFORE_AN_ARROW = re.compile(r" (?=and ['\"]|or if |or in other |\(['\"])")
_AFTER_A_NAME = re.compile(r"(?<=['\"][,;]) | (?=and ['\"]|adjusting for )")


@dataclass(frozen=True)
class Stretch:
    """The change in the outcome as the cause goes from `start` to `end`, and its interval."""

    start: float
    end: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """The effect in some of the graphs of a class, with an interval that takes those as given."""

    value: float
    low: float
    high: float
    standard_error: float
    adjustment: tuple[str, ...] | None  # None if the order of the two leaves the effect at 0
    assuming: tuple[tuple[Arrow, ...], ...]  # it holds if all the arrows of any one entry do
    rows: int
    has_path: bool = True  # False if the graph shows no link, which does not make the effect 0
    curve: tuple[Stretch, ...] = ()  # if the effect bends; `value` is then its average


@dataclass(frozen=True)
class Contrast:
    """One change of the cause: a rise, or a switch from the baseline to `level`."""

    level: str | None
    estimates: tuple[Estimate, ...]  # every possible effect, from the lowest
    interval: tuple[float, float] | None  # over all of them, and over the resamples' graphs
    reason: str | None = None  # why this change has no estimate, though others have


@dataclass(frozen=True)
class Resampling:
    """Counts of halves of the rows, by what their graphs say of the effect."""

    resamples: int
    without_path: int
    unidentified: int
    failed: int  # the graph or the regression could not be fitted

    def __str__(self) -> str:
        parts = [f"of which {self.without_path or 'none'} show no link"]
        if self.unidentified:
            parts.append(f"{self.unidentified} leave the effect unidentifiable")
        if self.failed:
            parts.append(f"{self.failed} could not be fitted")
        return f"This allows for {self.resamples} resampled graphs, {', '.join(parts)}."


@dataclass(frozen=True)
class Effect:
    """The effect of `cause` on `outcome`. `print` it for what it means."""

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
    direct: bool = False
    step: float = 1.0  # a rise that lies within a numeric cause's range; the words are for this
    per: float = 1.0  # the rise that the estimates are for: 1, or for a chance a smaller step
    factors: int = 0  # hidden ones, which every estimate adjusts for beside its `adjustment`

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
        return "\n".join([self.describe(), *note_lines(self.notes)])

    def describe(self) -> str:
        """The finding. `str` adds the notes."""
        subject = f"The {'direct ' * self.direct}effect of {self.cause!r} on {self.outcome!r}"
        if self.status == "unidentifiable":
            return f"{subject} is not identifiable by adjustment. {self.reason}"
        lines = []
        estimates = [estimate for contrast in self.contrasts for estimate in contrast.estimates]
        if self.status == "open":
            edges = ", ".join(f"{a!r} --- {b!r}" for a, b in self.open_edges)
            plural = "s" * (len(self.open_edges) > 1)
            lines.append(f"{subject} is open. The direction{plural} of {edges} would settle it.")
        elif not estimates[0].has_path and estimates[0].adjustment is not None:
            lines.append(
                f"No {'direct ' * self.direct}link from {self.cause!r} to {self.outcome!r} was "
                "detected, but a weak one may have been missed. By regression:"
            )
        for contrast in self.contrasts:
            lines += self._lines_of(contrast)
        if self.resampling:
            lines.append(str(self.resampling))
        return "\n".join(lines)

    def shown(self, value: float) -> float:
        """An estimate as the words give it: for one step, and a chance in percentage points."""
        return value * (self.step / self.per) * (1 if self.event is None else 100)

    def _lines_of(self, contrast: Contrast) -> list[str]:
        action = f"Raising {self.cause!r} by {figure(self.step)}"
        if contrast.level is not None:
            action = f"Switching {self.cause!r} from {self.baseline!r} to {contrast.level!r}"
        if contrast.reason:
            return [f"{action} has no estimate. {contrast.reason}"]
        target = repr(self.outcome)
        if self.event is not None:
            target = f"the chance that {target} is {self.event!r}"
        changes = f"{action} {'directly ' * self.direct}changes {target} by"
        if self.status == "identified":
            (only,) = contrast.estimates
            return [f"{changes} {self._amount(only, contrast.interval)}.", *self._curve(only, "  ")]
        lines = [f"{changes} one of these:"]
        shown = contrast.estimates[:_MOST_SHOWN]
        cases = [(f"If {self._conditions(e)}:", self._amount(e, (e.low, e.high))) for e in shown]
        is_short = all(len(condition + amount) + 4 <= _WIDTH for condition, amount in cases)
        for e, (condition, amount) in zip(shown, cases, strict=True):
            if is_short:
                lines.append(f"  {condition} {amount}.")
            else:
                lines += _wrapped(condition, _BEFORE_AN_ARROW, "  ", "     ")
                lines += _wrapped(f"{amount}.", _AFTER_A_NAME, "    ", "    ")
            lines += self._curve(e, "    ") if len(contrast.estimates) <= 2 else []
        if rest := contrast.estimates[_MOST_SHOWN:]:
            lines.append(
                f"  And {len(rest):,} more, up to {self._size(self.shown(rest[-1].value))}."
            )
        return [*lines, f"  Over all of these, the {self._interval(contrast.interval, 'is ')}."]

    def _amount(self, estimate: Estimate, interval: tuple[float, float] | None) -> str:
        if estimate.adjustment is None:
            wider = f" ({self._interval(interval)})" if interval != (0, 0) else ""
            return f"0{wider}, as {self.cause!r} does not come first"
        size = self._size(self.shown(estimate.value)) + (" on average" if estimate.curve else "")
        adjusted = self._adjusted(estimate.adjustment)
        amount = f"{size} ({self._interval(interval)}), adjusting for {adjusted}"
        is_unlinked = self.status == "open" and not estimate.has_path
        return f"{amount}; no link was detected" if is_unlinked else amount

    def _adjusted(self, columns: tuple[str, ...]) -> str:
        hidden = f"{self.factors} hidden factor{'s' * (self.factors > 1)}" if self.factors else ""
        return ", and for ".join(filter(None, [quoted(columns, 12), hidden])) or "nothing"

    def _curve(self, estimate: Estimate, indent: str) -> list[str]:
        if not estimate.curve:
            return []
        scale = 1 if self.event is None else 100
        return [f"{indent}The effect is curved:"] + [
            f"{indent}  from {figure(s.start)} to {figure(s.end)}: {self._size(scale * s.value)} "
            f"({figure(scale * s.low)} to {figure(scale * s.high)})"
            for s in estimate.curve
        ]

    def _size(self, shown: float) -> str:
        return (
            f"{'+' * (shown > 0)}{figure(shown)}{' percentage points' * (self.event is not None)}"
        )

    def _interval(self, interval: tuple[float, float] | None, verb: str = "") -> str:
        ends = " to ".join(figure(self.shown(end)) for end in interval or ()) or "unbounded"
        return f"{100 * self.confidence:g}% interval {verb}{ends}"

    def _conditions(self, estimate: Estimate) -> str:
        def condition(arrows: tuple[Arrow, ...]) -> str:
            listed = " and ".join(f"{a!r} --> {b!r}" for a, b in arrows)
            is_first = all(a == self.cause for a, _ in arrows)
            return f"{self.cause!r} comes first ({listed})" if is_first else listed

        options = [condition(arrows) for arrows in estimate.assuming[:3]]
        listed = ", or if ".join(options)
        return f"{listed}, or in other cases" if len(estimate.assuming) > 3 else listed

    def _only_contrast(self) -> Contrast:
        if len(self.contrasts) > 1:
            raise InputError(f"{self.cause!r} has an effect for each level: see `contrasts`.")
        return self.contrasts[0]


def _wrapped(text: str, joint: re.Pattern[str], first_indent: str, indent: str) -> list[str]:
    """Broken only at the joints, so that a name or an arrow stays whole."""
    first, *rest = joint.split(text)
    lines = [first_indent + first]
    for part in rest:
        if len(lines[-1]) + len(part) < _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(indent + part)
    return lines
