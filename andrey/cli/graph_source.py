"""What `check` and `effect` share: a graph from a file or else from the table, and the printing."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from andrey.cli.fitting import compile_ahead
from andrey.cli.options import Command, convention_option, parameter_options, parse_parameters
from andrey.errors import quoted
from andrey.messages import say, say_notes
from andrey.methods.keywords import KNOWLEDGE_KEYWORDS
from andrey.methods.registry import DEFAULT_METHOD, find_method, fit

if TYPE_CHECKING:
    from andrey.analysis.checking.result import GraphCheck
    from andrey.analysis.effects.result import Effect
    from andrey.analysis.series.response import Response
    from andrey.data import Table
    from andrey.knowledge import Knowledge
    from andrey.result import StructureOutput


def graph_options(command: Command) -> Command:
    options = [
        click.option("--graph", metavar="PATH", help="A graph file. Without it, one is fitted."),
        convention_option,
        click.option("--method", metavar="NAME", help=f"For that fit. Default: {DEFAULT_METHOD}."),
        click.option("--hidden", is_flag=True, help="In that fit, allow for hidden common causes."),
        parameter_options(KNOWLEDGE_KEYWORDS),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@dataclass(frozen=True)
class GraphSource:
    path: str | None
    method: str
    known: dict[str, Any]  # those of `KNOWLEDGE_KEYWORDS` that were given
    convention: str | None

    @classmethod
    def take_from(cls, options: dict[str, Any]) -> "GraphSource":
        """Remove what `graph_options` added from a command's options, and check it."""
        path, method, hidden = (options.pop(key) for key in ("graph", "method", "hidden"))
        if path is not None and (method is not None or hidden):
            raise click.UsageError("--method and --hidden do not apply to a --graph.")
        convention = options.pop("convention")
        if path is None and convention is not None:
            raise click.UsageError("--convention only serves --graph.")
        known = parse_parameters({key: options.pop(key) for key in KNOWLEDGE_KEYWORDS})
        return cls(path, find_method(method, hidden).name, known, convention)

    @property
    def knowledge(self) -> "Knowledge | None":
        from andrey.knowledge import with_ends

        return with_ends(*map(self.known.get, KNOWLEDGE_KEYWORDS))

    def marked_as(self, role: str, flag: str) -> str:
        """The one node that the graph's file gives this role, for want of the option `flag`."""
        from andrey.graphs.roles import having, roles_in

        names = [] if self.path is None else having(roles_in(self._loaded.metadata), role)
        if len(names) != 1:
            several = f" The graph has the {role}s {quoted(names)}." if names else ""
            raise click.UsageError(f"Missing option '{flag}'.{several}")
        return names[0]

    @cached_property
    def _loaded(self) -> "StructureOutput":
        from andrey.result import load

        return load(str(self.path), convention=self.convention)

    def read(self, table: "Table", **shared: Any) -> "StructureOutput":
        """`shared` are keywords for the fit, where its method has them."""
        if self.path is None:
            method = find_method(self.method)
            compile_ahead(method, table, shared.get("threads"))
            return fit(table, method=method.name, **method.taken(shared), **self.known)
        from andrey.graphs.lags import series_names

        graph = self._loaded
        series = graph.metadata.get("series")
        roles = [series.get("time"), series.get("unit")] if isinstance(series, dict) else []
        nodes = [*graph.structure.labels, *series_names(graph.structure.labels), *roles]
        if unused := [name for name in table.names if name not in nodes]:
            say(f"Note: Not in the graph, and so ignored: {quoted(unused)}.")
        return graph


def show(
    result: "GraphCheck | Effect | Response", output_format: str, others: Iterable[str] = ()
) -> None:
    """`others` are notes to print after the result's own."""
    say_notes([*result.notes, *others])
    is_json = output_format == "json"
    click.echo(json.dumps(result.to_dict(), indent=1) if is_json else result.describe())
