"""Every analysis behind a report. One that cannot be made leaves its reason, and the rest go on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

from andrey.advice import option
from andrey.analysis.checking.graph import check
from andrey.analysis.checking.result import GraphCheck
from andrey.analysis.effects.grounds import Grounds
from andrey.analysis.inputs import claimed, graph_and_audited_table, series_for
from andrey.analysis.plan import plan_of
from andrey.analysis.rivals import (
    Dispute,
    Rival,
    disputes,
    fit_rivals,
    fit_series_rivals,
)
from andrey.analysis.series.effects import response
from andrey.analysis.series.inputs import Prepared
from andrey.analysis.series.response import Response
from andrey.analysis.stability.bootstrap import bootstrap, default_resamples
from andrey.data.ranks import in_own_units
from andrey.errors import InputError
from andrey.graphs.lags import series_names, split_name
from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure
from andrey.messages import say
from andrey.notes import Topic
from andrey.reporting.doubts import Doubts, doubts_of
from andrey.reporting.invocation import Invocation
from andrey.reporting.links import Link, links_of, with_sureness
from andrey.reporting.outcome import Outcome, distances
from andrey.reporting.sizes import SizedEffect
from andrey.result import StructureOutput
from andrey.tables.table import Table

MOST_CAUSES = 20
Found = TypeVar("Found")


@dataclass
class Study:
    """Call `ask_about` for any outcome, then `resample` and `examine`. Read the rest after."""

    data: Table  # as it was given
    result: StructureOutput
    invocation: Invocation
    outcome: Outcome | None = None
    check: GraphCheck | None = None
    rivals: list[Rival] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # all that may bear on the outcome
    effects: dict[str, SizedEffect] = field(default_factory=dict)  # by cause
    watched: str | None = None  # in place of `outcome`, for series
    responses: list[Response] = field(default_factory=list)  # of that, the nearest causes first
    omissions: dict[str, list[str]] = field(default_factory=dict)  # reasons, by analysis

    def __post_init__(self) -> None:
        self.graph, self.plan = claimed(self.result), plan_of(self.result)
        self.table = graph_and_audited_table(self.result, self.data)[1]
        self.in_units = in_own_units(self.table)

    def ask_about(self, name: str, event: Any) -> None:
        outcome = Outcome.of(self.in_units, name, event)
        if self.table.recipe is None:
            self.outcome = outcome
        elif event is None:
            self.watched = name
        else:
            raise InputError(f"The response of a series takes no {option('event')}.")

    def resample(self, resamples: int | None, scheduler: Any, **shared: Any) -> None:
        """What the user asked for by number or by scheduler must work, or stop the report."""
        count = default_resamples(self.table, self.result) if resamples is None else resamples

        def run() -> StructureOutput:
            say(f"Running the search {count} more times, each on half of the rows.")
            return bootstrap(self.result, self.data, resamples=count, scheduler=scheduler, **shared)

        if resamples is None and scheduler is None:
            self.result = self.attempt("stability", run) or self.result
        elif count:
            self.result = run()

    def examine(self, **shared: Any) -> None:
        say("Testing the graph against the data.")
        self.check = self.attempt("check", lambda: check(self.result, self.data))
        method, knowledge = self.result.metadata["algorithm"], self.plan.knowledge
        if ready := series_for(self.result, self.data):
            self.rivals = fit_series_rivals(ready, method, knowledge=knowledge, **shared)
            self._follow_responses(ready)
        else:
            self.rivals = fit_rivals(self.table, method, knowledge=knowledge, **shared)
            self._estimate_effects()

    def _estimate_effects(self) -> None:
        if (outcome := self.outcome) is None:
            return
        say(f"Estimating the effects on {outcome.name!r}.")
        self.causes = outcome.candidates(self.links, self.plan.knowledge)
        neighbours = sum(outcome.name in link.edge[::2] for link in self.links)
        # The reruns that the result has, and no others.
        grounds = Grounds(self.result, self.data, None if self.result.resampled else 0)
        for cause in self.causes[: max(MOST_CAUSES, min(neighbours, 2 * MOST_CAUSES))]:
            ask = partial(outcome.effect_of, cause, grounds)
            if found := self.attempt("effects", ask):
                self.effects[cause] = found

    def _follow_responses(self, ready: Prepared) -> None:
        if (name := self.watched) is None:
            return
        say(f"Estimating the responses of {name!r}.")
        shown = self.shown.shown_edges()
        distance = distances([Edge(split_name(a)[0], mark, b) for a, mark, b in shown], name)
        self.causes = sorted(distance.keys() - {name}, key=lambda cause: (distance[cause], cause))
        for cause in self.causes[:MOST_CAUSES]:
            ask = partial(response, ready, shown, cause, name, None, None, 0.95)
            if found := self.attempt("effects", ask):
                self.responses.append(found)

    def attempt(self, name: str, analysis: Callable[[], Found]) -> Found | None:
        """If it refuses its input, `w.omitted(name)` gives the reason in a template."""
        try:
            return analysis()
        except InputError as error:
            if str(error) not in (reasons := self.omissions.setdefault(name, [])):
                reasons.append(str(error))
                say(f"Note: Left out of the report: {error}")
            return None

    def notes_on(self, topic: Topic) -> list[str]:
        notes = zip(self.result.metadata["notes"], self.result.metadata["note_facts"], strict=True)
        return [words for words, facts in notes if facts["topic"] == topic]

    @property
    def names(self) -> list[str]:
        """The graph's nodes, but for the past of series."""
        return series_names(self.graph.labels) if self.table.recipe else list(self.graph.labels)

    def name_and_lag(self, node: str) -> tuple[str, int]:
        return split_name(node) if self.table.recipe else (node, 0)

    def joins_two(self, edge: Edge) -> bool:
        """False for the edge to a series from its own past."""
        return self.name_and_lag(edge.source)[0] != self.name_and_lag(edge.target)[0]

    @property
    def variables(self) -> list[str]:
        """Those that were searched. The k-th is the picture's node `nk`."""
        left_out = self.table.left_out
        return [name for name in self.names if name not in left_out]

    @property
    def allows_hidden(self) -> bool:
        return self.graph.kind in ("mag", "pag")

    @property
    def sureness(self) -> str | None:
        """What a link or an arrow is called sure by: "confidence", "reruns" or nothing."""
        if "link" in self.result.attributes:
            return "confidence"
        return "reruns" if self.result.resampled else None

    @property
    def model(self) -> dict[str, Any]:
        """What the default chose. Empty for another method."""
        return self.result.metadata.get("model", {})

    @cached_property
    def shown(self) -> StructureOutput:
        """The result as the page shows it."""
        return with_sureness(self.result, self.graph)

    @cached_property
    def links(self) -> list[Link]:
        drawn = list(filter(self.joins_two, self.shown.structure.edges()))
        return links_of(self.result, self.shown, drawn, self.check, self.plan.knowledge)

    @cached_property
    def disputes(self) -> list[Dispute]:
        """With the graph as it is shown, in which an unsure arrow claims nothing."""
        edges, labels = self.shown.shown_edges(), self.graph.labels
        kind = "pag" if self.allows_hidden else "pdag"
        graph = GraphStructure.from_edges(edges, kind=kind, labels=labels, validate=False)
        found = disputes(graph, [rival.graph for rival in self.rivals if rival.graph])
        return [dispute for dispute in found if self.joins_two(dispute.edge)]

    @cached_property
    def objections(self) -> dict[frozenset[str], list[tuple[str, str]]]:
        """For each pair in dispute, the other methods that contradict the graph, and how."""
        methods = [rival.method for rival in self.rivals if rival.graph]
        return {
            frozenset(edge[::2]): [
                (method, verdict)
                for method, verdict in zip(methods, verdicts, strict=True)
                if verdict not in ("agrees", "open")
            ]
            for edge, verdicts in self.disputes
        }

    @cached_property
    def doubts(self) -> Doubts:
        return doubts_of(self)
