"""What `next_experiment` returns."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from andrey.errors import printable

_MOST_PRINTED = 20


class Candidate(NamedTuple):
    """How many open directions are settled by setting one variable."""

    name: str
    worst: int
    average: float
    best: int


@dataclass(frozen=True)
class NextExperiment:
    """The variables that are worth setting. `print` it for the advice in words.

    Attributes
    ----------
    ranking : tuple of (name, worst, average, best)
        Every variable that would settle a direction, the most useful first.
    smallest_set : tuple of str
        Setting each of these, in an experiment of its own, settles all but `out_of_reach`.
    open_edges, out_of_reach : tuple of pairs
        The edges whose direction is open or unsure, and those with no end that can be set.
    is_exact : bool
        False if the DAGs were too many to list, so that the figures come from a sample of them, or
        if a still smaller set may exist.
    """

    ranking: tuple[Candidate, ...]
    smallest_set: tuple[str, ...]
    open_edges: tuple[tuple[str, str], ...]
    out_of_reach: tuple[tuple[str, str], ...]
    is_exact: bool

    def to_frame(self) -> Any:
        """The ranking as a DataFrame."""
        import pandas

        return pandas.DataFrame(self.ranking, columns=Candidate._fields)

    def to_dict(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return asdict(self) | {"ranking": [candidate._asdict() for candidate in self.ranking]}

    def __str__(self) -> str:
        if not (count := len(self.open_edges)):
            return "No direction is open or unsure, so no experiment is needed for one."
        lines = [f"{count} direction{'s are' if count > 1 else ' is'} open or unsure."]
        if self.ranking:
            lines += ["Setting one variable would settle so many:", "", *self._table(), ""]
            names = ", ".join(map(printable, self.smallest_set))
            which = "all that have an end that can be set" if self.out_of_reach else "them all"
            how = "these, one at a time" if len(self.smallest_set) > 1 else "this"
            lines.append(f"To be sure of settling {which}, set {how}: {names}.")
        if self.out_of_reach:
            edges = ", ".join(f"{printable(a)} --- {printable(b)}" for a, b in self.out_of_reach)
            lines.append(f"Neither end can be set, so these may stay open: {edges}.")
        if not self.is_exact:
            lines.append("The graph allows too many DAGs to try each, so these are estimates.")
        return "\n".join(lines)

    def _table(self) -> list[str]:
        shown = self.ranking[:_MOST_PRINTED]
        width = max(len(printable(candidate.name)) for candidate in shown)
        lines = [f"  {'':<{width}}  at worst  on average  at best"]
        lines += [
            f"  {printable(name):<{width}}  {worst:>8}  {average:>10.1f}  {best:>7}"
            for name, worst, average, best in shown
        ]
        if more := len(self.ranking) - len(shown):
            lines.append(f"  and {more} more")
        return lines
