"""What every method returns, as an object, as text and as a file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from andrey import listing
from andrey.errors import InputError, quoted
from andrey.files import StrPath, write_atomically
from andrey.graphs.checks import check_node
from andrey.graphs.formats import WRITERS, Content, document, read_content
from andrey.graphs.formats.content import PerEdge
from andrey.graphs.frequencies import EdgeFrequency, Resampled, consensus_graph
from andrey.graphs.lags import SummaryEdge, links_of, past_of, summary_of
from andrey.graphs.marks import MIRROR, Edge
from andrey.graphs.roles import measured_part, roles_in
from andrey.graphs.structure import GraphStructure
from andrey.notes import note_lines
from andrey.parameters import check_parameters
from andrey.suffixes import FORMATS, PICTURE_FORMATS, format_of

TEST_FIELDS = ("source", "mark", "target", "given", "statistic", "dof", "p_value", "significant")
_ALWAYS_IN_THE_TABLE = ("strength", "link", "direction")


@dataclass(frozen=True, eq=False, repr=False)
class StructureOutput:
    """A graph, and how it was found. `print` it for the edges and what they mean."""

    structure: GraphStructure
    weighted_adjacency: np.ndarray | None  # [i, j]: the coefficient of i --> j, in the data's units
    metadata: dict[str, Any]
    # By name, such as "strength", and then by source and target as `structure.edges()` has them.
    attributes: Mapping[str, PerEdge] = field(default_factory=dict)
    resampled: Resampled | None = None  # after a bootstrap. It is not saved

    def edge_table(self) -> Any:
        """A DataFrame with a row for each edge, and a column for each attribute of the edges.

        Returns
        -------
        DataFrame
            `source`, `target` and `mark`, and then attributes such as `strength` and the
            confidences `link` and `direction`. A graph with lags also has `lag`.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.edge_table()["mark"].tolist()
        ['-->', '-->']
        """
        import pandas

        edges = self.structure.edges()
        columns: dict[str, Any] = {
            name: [getattr(edge, name) for edge in edges] for name in ("source", "target", "mark")
        }
        if past_of(self.structure.labels):
            links = links_of(self.structure)
            columns |= {key: [getattr(k, key) for k in links] for key in ("source", "target")}
            columns["lag"] = np.array([link.lag for link in links], int)
        known = {"weight": weights} if (weights := self.edge_weights()) else {}
        always: dict[str, PerEdge] = {name: {} for name in _ALWAYS_IN_THE_TABLE}
        for name, values in {**always, **known, **self.attributes}.items():
            columns[name] = [values.get((a, b), np.nan) for a, _, b in edges]
        return pandas.DataFrame(columns)

    def sure_edges(self) -> list[Edge]:
        """The links of confidence 0.9 or more, each with an open mark unless its arrow is as sure.

        Empty for a method that gives no confidences.

        Returns
        -------
        list of Edge
            Each is `(source, mark, target)`.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> len(result.sure_edges())
        2
        """
        link = self.attributes.get("link", {})
        shown = zip(self.structure.edges(), self.shown_edges(), strict=True)
        return [edge for (a, _, b), edge in shown if link.get((a, b), 0.0) >= listing.SURE]

    def shown_edges(self) -> list[Edge]:
        """As `structure.edges()`, but an arrow of confidence under 0.9 has an open mark.

        Returns
        -------
        list of Edge
            The edges as `print` lists them.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> [edge.mark for edge in result.shown_edges()]
        ['-->', '-->']
        """
        return listing.shown_edges(self.structure, self.attributes)

    def summary_edges(self) -> list[SummaryEdge]:
        """A graph with lags, summed over them: `(source, mark, target, lags)` for each edge.

        It may have feedback, and a series that depends on its own past has an edge to itself.

        Returns
        -------
        list of SummaryEdge
            The edges between the series.

        Examples
        --------
        >>> data = andrey.data.simulate("series", d=2, n=300).data
        >>> andrey.granger(data, lags=1).summary_edges()[0]
        SummaryEdge(source='x0', mark='-->', target='x0', lags=(1,))
        """
        return summary_of(self.structure)

    def parents(self, name: str) -> list[str]:
        """The variables with an arrow `-->` into this one; with lags, the other series.

        Parameters
        ----------
        name : str
            A node of the graph.

        Returns
        -------
        list of str
            The names, whatever the confidence of their arrows.

        Raises
        ------
        InputError
            If the graph has no such node.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.parents("either")
        ['tub', 'lung']
        """
        check_node(name, self.structure.labels)
        return [a for a, mark, b, _ in self.summary_edges() if mark == "-->" and a != b == name]

    def children(self, name: str) -> list[str]:
        """The variables that this one has an arrow `-->` into; with lags, the other series.

        Parameters
        ----------
        name : str
            A node of the graph.

        Returns
        -------
        list of str
            The names, whatever the confidence of their arrows.

        Raises
        ------
        InputError
            If the graph has no such node.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.children("lung")
        ['either']
        """
        check_node(name, self.structure.labels)
        return [b for a, mark, b, _ in self.summary_edges() if mark == "-->" and name == a != b]

    def with_attribute(self, name: str, values: PerEdge) -> "StructureOutput":
        """A copy whose edges have one more attribute.

        Parameters
        ----------
        name : str
            The attribute. One that has this name already is replaced.
        values : dict
            A number or a word for each pair of nodes, in either order. Pairs without an edge are
            ignored.

        Returns
        -------
        StructureOutput
            The copy.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.with_attribute("papers", {("either", "lung"): 3}).attributes["papers"]
        {('lung', 'either'): 3.0}
        """
        own = {}
        for a, _, b in self.structure.edges():
            if (value := values.get((a, b), values.get((b, a)))) is not None:
                own[a, b] = value if isinstance(value, str) else float(value)
        others = {key: known for key, known in self.attributes.items() if key != name}
        return replace(self, attributes=others | ({name: own} if own else {}))

    def edge_weights(self) -> dict[tuple[str, str], float]:
        """The coefficient of each arrow, by cause and effect. Empty if the method gives none.

        Returns
        -------
        dict
            The coefficients, in the data's units.

        Examples
        --------
        >>> simulated = andrey.data.simulate("lingam_sf", d=3, n=500)
        >>> weights = andrey.direct_lingam(simulated.data).edge_weights()
        >>> {pair: round(weight, 1) for pair, weight in weights.items()}
        {('x2', 'x0'): 0.9, ('x2', 'x1'): 0.5}
        """
        if self.weighted_adjacency is None:
            return {}
        index = {name: i for i, name in enumerate(self.structure.labels)}
        arrows = [(a, b) for a, mark, b in self.structure.edges() if mark == "-->"]
        return {(a, b): float(self.weighted_adjacency[index[a], index[b]]) for a, b in arrows}

    def edge_stability(self) -> dict[tuple[str, str], float]:
        """For each edge, the share of resamples that join its ends. Empty without a bootstrap.

        Returns
        -------
        dict
            A share from 0 to 1, by source and target.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.bootstrap(data, method="ges", resamples=10)
        >>> result.edge_stability()
        {('tub', 'either'): 1.0, ('lung', 'either'): 1.0}
        """
        return dict(self.attributes.get("stability", {}))

    @property
    def edges(self) -> tuple[EdgeFrequency, ...]:
        """After a bootstrap: every pair that the graph or any resample joins, commonest first."""
        if "stability" not in self.metadata:
            raise AttributeError(
                "Only a result of andrey.bootstrap has frequencies. For the edges of the graph, "
                "see edge_table() or structure.edges()."
            )
        return tuple(map(EdgeFrequency.from_dict, self.metadata["stability"]["edges"]))

    def frequency(self, a: str, b: str, mark: str | None = None) -> float:
        """The share of the resamples that join `a` and `b`, or that have the edge `a mark b`.

        Parameters
        ----------
        a, b : str
            Two nodes.
        mark : str, optional
            A mark such as "-->", read from `a` to `b`.

        Returns
        -------
        float
            A share from 0 to 1.

        Raises
        ------
        InputError
            If the graph has no such node, or there is no such mark.
        AttributeError
            If this is no result of `andrey.bootstrap`.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.bootstrap(data, method="ges", resamples=10)
        >>> result.frequency("lung", "either", "-->")
        1.0
        """
        check_node(a, self.structure.labels)
        check_node(b, self.structure.labels)
        if mark is not None and mark not in MIRROR:
            raise InputError(f"mark must be one of {quoted(MIRROR, 9)}, not {mark!r}.")
        if (place := self._frequency_places.get(frozenset((a, b)))) is None:
            return 0.0
        edge = EdgeFrequency.from_dict(self.metadata["stability"]["edges"][place])
        if mark is None:
            return edge.adjacency
        return edge.marks.get(mark if edge.source == a else MIRROR[mark], 0.0)

    def consensus(self, threshold: float = 0.5) -> GraphStructure:
        """The pairs that so many resamples join. A mark needs a majority of their edges.

        Parameters
        ----------
        threshold : float
            The share of the resamples that must join a pair.

        Returns
        -------
        GraphStructure
            The graph of those pairs.

        Raises
        ------
        InputError
            If `threshold` is not above 0 and at most 1.
        AttributeError
            If this is no result of `andrey.bootstrap`.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.bootstrap(data, method="ges", resamples=10)
        >>> len(result.consensus(0.8).edges())
        2
        """
        check_parameters(threshold=threshold)
        return consensus_graph(self.edges, self.structure, threshold)

    @property
    def tests(self) -> Any:
        """A DataFrame of the tests that `andrey.independence_test` has made of the edges."""
        import pandas

        return pandas.DataFrame(self.metadata.get("edge_tests", []), columns=TEST_FIELDS)

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes.

        Returns
        -------
        dict
            The graph, its edges' attributes and the metadata.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.to_dict()["kind"]
        'cpdag'
        """
        return document.to_document(self._content())

    def to_json(self) -> str:
        """The saved form, which `andrey.load` reads.

        Returns
        -------
        str
            The JSON text.

        Examples
        --------
        >>> import json
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> json.loads(result.to_json())["kind"]
        'cpdag'
        """
        return document.write(self._content())

    def render(self, format: str) -> bytes:
        """The content of a file in a format such as "json", "edges" or "svg".

        Parameters
        ----------
        format : str
            The name of a format. docs/formats.md lists them.

        Returns
        -------
        bytes
            What `save` would write.

        Raises
        ------
        InputError
            If there is no such format.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> b"<svg" in result.render("svg")
        True
        """
        if format not in FORMATS:
            raise InputError(f"format must be one of {quoted(FORMATS, 99)}, not {format!r}.")
        if format in PICTURE_FORMATS:
            from andrey.viz.drawing import draw

            return draw(self, view="lags" if format == "dot" else None).render(format)
        return (f"{self}\n" if format == "text" else WRITERS[format](self._content())).encode()

    def save(self, path: StrPath, *, format: str | None = None) -> None:
        """Write the format that the name's ending asks for. JSON alone keeps the metadata.

        Parameters
        ----------
        path : path
            The file to write.
        format : str, optional
            The name of a format, in place of the one that the ending asks for.

        Raises
        ------
        InputError
            If the format is unknown, or the file cannot be written.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> result.save("asia.json")
        >>> andrey.load("asia.json").metadata["algorithm"]
        'auto'
        """
        write_atomically(path, self.render(format or format_of(path, "json")))

    def _content(self) -> Content:
        return Content(self.structure, self.edge_weights(), self.attributes, self.metadata)

    def _repr_svg_(self) -> str | None:
        """What a notebook shows."""
        from andrey.viz.drawing import inline

        return inline(self)

    def __str__(self) -> str:
        return "\n".join([self.describe(), *note_lines(self.metadata.get("notes", []))])

    def describe(self) -> str:
        """The edges, what their marks mean, and the settings. `str` adds the notes.

        Returns
        -------
        str
            The lines of text.

        Examples
        --------
        >>> data = andrey.data.load_dataset("asia", n=500).data[["tub", "lung", "either"]]
        >>> result = andrey.fit(data)
        >>> "lung --> either" in result.describe()
        True
        """
        graph, attributes = self.structure, self.attributes
        lines = [
            *listing.edge_lines(graph, attributes, self.metadata),
            *listing.unchecked_lines(graph, attributes, self.metadata),
            *listing.target_lines(self.metadata),
            *listing.method_lines(self.structure, self.metadata),
        ]
        # A file that someone has edited may lack a part, which need not stop the rest.
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            if "stability" in self.metadata:
                stability = self.metadata["stability"]
                halved = stability.get("halved", "rows")
                lines += listing.stability_lines(self.edges, stability["fitted"], halved)
            if "edge_tests" in self.metadata:
                lines += listing.edge_test_lines(self.metadata["edge_tests"])
            lines += listing.question_lines(graph, attributes, self.metadata)
        return "\n".join(lines)

    @cached_property
    def _frequency_places(self) -> dict[frozenset[str], int]:
        return {frozenset((e.source, e.target)): place for place, e in enumerate(self.edges)}

    def __repr__(self) -> str:
        return f"<StructureOutput of {self.metadata.get('algorithm')}: {self.structure!r}>"


GraphLike = GraphStructure | StructureOutput


def structure_of(graph: GraphLike) -> GraphStructure:
    if isinstance(graph, StructureOutput):
        return graph.structure
    if not isinstance(graph, GraphStructure):
        raise InputError(f"Expected a GraphStructure or a result, not {type(graph).__name__}.")
    return graph


def as_result(graph: GraphLike) -> StructureOutput:
    if isinstance(graph, StructureOutput):
        return graph
    return StructureOutput(structure_of(graph), None, {})


def measured_structure(graph: GraphLike, kept: Iterable[str] = ()) -> GraphStructure:
    """Less the nodes that its file calls latent or selected, but for those `kept`."""
    result = as_result(graph)
    return measured_part(result.structure, roles_in(result.metadata), kept)


def load(path: StrPath, *, convention: str | None = None) -> StructureOutput:
    """Read a result, or a graph that another program wrote.

    Parameters
    ----------
    path
        JSON, an edge list, an adjacency matrix, Tetrad text, dagitty, DOT or GraphML. The
        content tells which.
    convention
        Whose adjacency matrix it is: "pcalg", "causal-learn", "lingam" or "row-to-column".
        Without it, a matrix is read from row to column, and a note says so.

    Returns
    -------
    StructureOutput
        Its metadata has "node_roles" if the file names an exposure, an outcome or latent nodes,
        and "feedback" if the graph has a cycle.

    Raises
    ------
    InputError
        If the file cannot be read, or holds no graph.

    Examples
    --------
    >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
    >>> graph = andrey.GraphStructure.from_edges(edges)
    >>> graph.save("farm.json")
    >>> andrey.load("farm.json").structure == graph
    True
    """
    return from_content(read_content(path, convention))


def from_content(content: Content) -> StructureOutput:
    index = {name: i for i, name in enumerate(content.graph.labels)}
    weights = np.zeros((len(index),) * 2) if content.weights else None
    if weights is not None:
        for (a, b), weight in content.weights.items():
            weights[index[a], index[b]] = weight
    return StructureOutput(content.graph, weights, content.metadata, content.attributes)
