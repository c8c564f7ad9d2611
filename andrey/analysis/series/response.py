"""What `andrey.effect` returns for series: the response over the following steps."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from andrey.listing import figure
from andrey.notes import note_lines


class AtStep(NamedTuple):
    """The change in the outcome, so many steps after the change in the cause."""

    step: int
    value: float  # by the graph's best directions
    low: float  # the interval also covers every other direction that is possible
    high: float
    standard_error: float
    least: float  # the range of `value` over those directions
    most: float
    rows: int

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Response:
    """How `outcome` moves after one unexpected rise of `cause`. `print` it for what it means."""

    cause: str
    outcome: str
    status: str  # "identified", or "open" if directions within a step matter
    confidence: float
    rise: str  # of the cause, in words
    scale: str  # of the outcome's change: "units", "percent" or "chance"
    steps: tuple[AtStep, ...]
    has_path: bool  # False if the graph shows no link, which does not make the effect 0
    open_edges: tuple[tuple[str, str], ...]
    adjustment: tuple[str, ...]  # the series that are held fixed within the first step
    errors: str  # what the standard errors allow for
    notes: tuple[str, ...]

    @property
    def estimate(self) -> tuple[float, ...]:
        """The response at step 0, 1, 2 and so on."""
        return tuple(at.value for at in self.steps)

    @property
    def interval(self) -> tuple[tuple[float, float], ...]:
        return tuple((at.low, at.high) for at in self.steps)

    def to_frame(self) -> Any:
        """A DataFrame with a row for each step."""
        import pandas

        return pandas.DataFrame(self.steps)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"steps": [at._asdict() for at in self.steps]}

    def __str__(self) -> str:
        return "\n".join([self.describe(), *note_lines(self.notes)])

    def describe(self) -> str:
        """The finding. `str` adds the notes."""
        rows = [("Step", "Change", f"{100 * self.confidence:g}% interval"), *self.cells()]
        widths = [max(len(row[k]) for row in rows) for k in range(2)]
        table = [f"  {step:>{widths[0]}}  {v:>{widths[1]}}  {ends}" for step, v, ends in rows]
        return "\n".join([*self.sentences(), *table, f"The intervals allow for {self.errors}."])

    def sentences(self) -> list[str]:
        lines = []
        if not self.has_path:
            lines.append(
                f"No link from {self.cause!r} to {self.outcome!r} was detected, but a weak one may "
                "have been missed. This is by regression."
            )
        if self.open_edges:
            edges = ", ".join(f"{a!r} --- {b!r}" for a, b in self.open_edges)
            lines.append(
                f"The response is open, and the intervals cover each direction of {edges}."
            )
        what = f"the chance in {self.outcome!r}" if self.scale == "chance" else repr(self.outcome)
        lines.append(
            f"After {self.rise} at step 0, and with every series then taking its own course, "
            f"{what} differs from what it would have been by:"
        )
        return lines

    def cells(self) -> list[tuple[str, str, str]]:
        """For each step: its number, the change and its interval, as text."""
        sign = "%" * (self.scale == "percent")

        def amount(value: float) -> str:
            return f"{'+' * (value > 0)}{figure(value)}{sign}"

        return [
            (str(at.step), amount(at.value), f"{amount(at.low)} to {amount(at.high)}")
            for at in self.steps
        ]
