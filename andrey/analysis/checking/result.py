"""What `andrey.check` returns, as an object, in words and as JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from andrey.errors import InputError, printable, quoted
from andrey.models.tags import TESTS
from andrey.notes import Note, as_metadata, note_lines

SPLINES = "splines"  # the name of the tests of a curved model
_MOST_LINES = 10


class Evidence(NamedTuple):
    """A test of whether two variables are independent, given others."""

    source: str
    mark: str | None  # None where the graph has no edge, and open where its arrow is unsure
    target: str
    given: tuple[str, ...]
    statistic: float  # a chi-square, or the square of t
    dof: float
    p_value: float
    adjusted_p: float | None  # by Holm's method, where the graph has no edge
    correlation: float | None  # partial, in a continuous table
    rows: int

    def __str__(self) -> str:
        pair = f"{printable(self.source)} {self.mark or 'and'} {printable(self.target)}"
        given = f", given {quoted(self.given)}" if self.given else ""
        size = "" if self.correlation is None else f"correlation {self.correlation:+.2f}, "
        name, p = (
            ("p", self.p_value) if self.adjusted_p is None else ("adjusted p", self.adjusted_p)
        )
        return f"{pair}{given}: {size}{name} {f'= {p:.2g}' if p > 1e-300 else '< 1e-300'}"


class Contradiction(NamedTuple):
    """A piece of knowledge that the data speak against."""

    kind: str  # "tiers", "required" or "forbidden"
    source: str  # the pair as the knowledge has it; for tiers, the earlier first
    target: str
    reason: str  # a whole sentence


@dataclass(frozen=True, repr=False)
class GraphCheck:
    """How well a graph fits a table. `print` it for the verdict."""

    alpha: float  # the chance that a true graph shows any violation at all
    test: str
    tests: int  # how many implied independences were tested
    edges: tuple[Evidence, ...]  # the strongest first
    absent: tuple[Evidence, ...]  # the worst test of each pair without an edge, the worst first
    contradictions: tuple[Contradiction, ...]
    remarks: tuple[Note, ...]  # the notes, as data

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.remarks))

    @cached_property
    def violations(self) -> tuple[Evidence, ...]:
        """The pairs that the graph separates and the data do not, the worst first."""
        return tuple(pair for pair in self.absent if (pair.adjusted_p or 0) <= self.alpha)

    @property
    def passed(self) -> bool:
        return not self.violations

    @property
    def suspects(self) -> str:
        """A sentence on what may lie behind a violation, given what the test assumes."""
        if self.test == SPLINES:
            return "An edge may be missing or reversed, a cause hidden, or two causes may interact."
        if TESTS[self.test].family == "categorical" or not TESTS[self.test].minds_skew:
            return "An edge may be missing or reversed, or a cause hidden."
        return "An edge may be missing or reversed, a cause hidden, or a relation curved."

    def evidence(self, a: str, b: str) -> Evidence:
        """For an edge, the test that supports it; otherwise the set that separates the pair."""
        if (pair := frozenset((a, b))) not in self._by_pair:
            raise InputError(f"No test was made of {a!r} and {b!r}.")
        return self._by_pair[pair]

    def to_dict(self) -> dict[str, Any]:
        groups = ("violations", "contradictions", "edges", "absent")
        return {
            "passed": self.passed,
            "alpha": self.alpha,
            "test": self.test,
            "tests": self.tests,
            **{name: [item._asdict() for item in getattr(self, name)] for name in groups},
            **as_metadata(self.remarks),
        }

    def verdict(self) -> str:
        """One sentence."""
        if not self.tests:
            return "The graph implies no independence that these data can test."
        level = f"{self.test}, {self.tests:,} test{'s' * (self.tests > 1)} at {self.alpha:g} in all"
        if self.passed:
            return f"The data contradict no independence that the graph implies ({level})."
        return (
            f"The graph does not fit: {len(self.violations):,} of the {len(self.absent):,} pairs "
            f"that it separates are dependent ({level})."
        )

    def describe(self) -> str:
        """The verdict and its grounds. `str` adds the notes."""
        lines = [self.verdict()]
        if self.violations:
            lines += ["", "Worst violations:", *(f"  {v}" for v in self.violations[:_MOST_LINES])]
            lines.append(self.suspects)
        if self.contradictions:
            lines += ["", "Knowledge in doubt:", *(f"  {c.reason}" for c in self.contradictions)]
        if self.edges:
            lines += ["", "Evidence for each edge:"]
            lines += [f"  {e}{' (weak)' * (e.p_value > self.alpha)}" for e in self.edges]
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join([self.describe(), *note_lines(self.notes)])

    def __repr__(self) -> str:
        return f"<GraphCheck with {len(self.violations)} violations in {self.tests} tests>"

    @cached_property
    def _by_pair(self) -> dict[frozenset[str], Evidence]:
        return {frozenset((e.source, e.target)): e for e in self.edges + self.absent}
