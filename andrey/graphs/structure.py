"""The immutable, labelled graph that users hold."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.files import StrPath
from andrey.graphs import peers
from andrey.graphs.adjacency import Graph, graph_of, unshielded_triples
from andrey.graphs.checks import check_marks, checked_edge, checked_labels, position_of
from andrey.graphs.equivalence import dag_marks, extension_order, mark_class
from andrey.graphs.mag import mag_of_dag
from andrey.graphs.marks import (
    ARROW,
    CIRCLE,
    ENDS,
    NONE,
    SYMBOLS_OF_KIND,
    Edge,
    index_pairs,
    positions,
    write_edge,
)
from andrey.graphs.meek import apply_meek_rules
from andrey.graphs.mixed import to_matrix, to_mixed
from andrey.graphs.pag import mag_marks_in, pag_of, visible_arrows
from andrey.graphs.separation import connected_nodes
from andrey.graphs.validity import find_defect, plainest_kind

Nodes = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False)
class GraphStructure:
    """A DAG, CPDAG, PDAG, MAG or PAG. Build one with `from_edges` or `from_numpy`.

    Graphs are equal if they have the same kind, nodes and edges, in whatever order.
    """

    _marks: np.ndarray  # int8, and never shared with a caller
    kind: str
    labels: tuple[str, ...]

    @classmethod
    def from_numpy(
        cls,
        marks: Any,
        *,
        kind: str | None = "dag",
        labels: Iterable[object] | None = None,
        validate: bool = True,
    ) -> "GraphStructure":
        """Build a graph from a matrix of marks.

        Parameters
        ----------
        marks : array
            `marks[i, j]` is the mark at i on the edge to j: 0 none, 1 tail, 2 arrowhead, 3 circle.
        kind : {"dag", "cpdag", "pdag", "mag", "pag"} or None
            None takes the first of dag, cpdag, pdag and pag that the marks allow.
        labels : list of str, optional
            The names of the nodes.
        validate : bool
            False admits a graph that is not valid for its kind; `defect` then says why.

        Returns
        -------
        GraphStructure
            The graph, with its own copy of the marks.

        Raises
        ------
        InputError
            If the matrix is not a square one of marks, or the graph is not of its kind.

        Examples
        --------
        >>> andrey.GraphStructure.from_numpy([[0, 1], [2, 0]], labels=["rain", "crop"]).edges()
        [Edge(source='rain', mark='-->', target='crop')]
        """
        if kind is not None and not (isinstance(kind, str) and kind in SYMBOLS_OF_KIND):
            raise InputError(f"kind must be one of {quoted(SYMBOLS_OF_KIND)}, not {kind!r}.")
        matrix = np.asarray(marks)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"The marks must be a square matrix, not of shape {matrix.shape}.")
        names = checked_labels(default_labels(len(matrix)) if labels is None else labels)
        if len(names) != len(matrix):
            raise InputError(f"There are {len(names)} labels for {len(matrix)} nodes.")
        check_marks(matrix, names)
        matrix = matrix.astype(np.int8, order="C")
        graph = cls(matrix, kind or plainest_kind(matrix), names)
        if validate and graph.defect:
            raise InputError(f"This is not a valid {graph.kind}: {graph.defect}.")
        return graph

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[object]],
        *,
        kind: str | None = "dag",
        labels: Iterable[object] | None = None,
        validate: bool = True,
    ) -> "GraphStructure":
        """Build a graph from triples such as `("rain", "-->", "crop")`.

        Parameters
        ----------
        edges : list of (source, mark, target)
            The edges, with marks such as "-->", "---", "<->" and "o->".
        labels : list of str, optional
            The nodes in their order, with any that have no edge.
        kind, validate
            As for `from_numpy`.

        Returns
        -------
        GraphStructure
            The graph.

        Raises
        ------
        InputError
            If a pair has two different edges, or the graph is not of its kind.

        Examples
        --------
        >>> andrey.GraphStructure.from_edges([("rain", "---", "crop")], kind="cpdag")
        <cpdag with 2 nodes and 1 edge>
        """
        triples = [checked_edge(edge) for edge in edges]
        if labels is None:
            labels = dict.fromkeys(name for a, _, b in triples for name in (a, b))
        names = checked_labels(labels)
        index = {name: i for i, name in enumerate(names)}
        marks = np.zeros((len(names), len(names)), np.int8)
        for source, symbol, target in triples:
            i, j = position_of(source, index), position_of(target, index)
            if marks[i, j] != NONE and (marks[i, j], marks[j, i]) != ENDS[symbol]:
                raise InputError(
                    f"There are two different edges between {source!r} and {target!r}."
                )
            marks[i, j], marks[j, i] = ENDS[symbol]
        return cls.from_numpy(marks, kind=kind, labels=names, validate=validate)

    @classmethod
    def from_networkx(cls, graph: Any, *, kind: str | None = None) -> "GraphStructure":
        """Build a graph from one of NetworkX.

        Parameters
        ----------
        graph : networkx.DiGraph
            An arc is `-->` and a pair of opposite arcs `---`, unless it has a `mark` attribute.
        kind : str, optional
            By default the graph's own "kind" attribute, or else the first that the marks allow.

        Returns
        -------
        GraphStructure
            The graph.

        Raises
        ------
        InputError
            If the graph is not of its kind.

        Examples
        --------
        >>> import networkx
        >>> andrey.GraphStructure.from_networkx(networkx.DiGraph([("rain", "crop")])).edges()
        [Edge(source='rain', mark='-->', target='crop')]
        """
        edges = peers.networkx_edges(graph)
        return cls.from_edges(edges, kind=kind or graph.graph.get("kind"), labels=graph.nodes)

    @classmethod
    def from_causal_learn(
        cls,
        graph: Any,
        *,
        kind: str | None = None,
        labels: Iterable[object] | None = None,
        validate: bool = True,
    ) -> "GraphStructure":
        """Build a graph from one of causal-learn.

        Parameters
        ----------
        graph : GeneralGraph
            The graph, or whatever a search returned.
        labels : list of str, optional
            Names in place of X1, X2 and so on.
        kind, validate
            As for `from_numpy`.

        Returns
        -------
        GraphStructure
            The graph.

        Raises
        ------
        InputError
            If the graph is not of its kind.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> andrey.GraphStructure.from_causal_learn(graph.to_causal_learn()) == graph
        True
        """
        marks, names = peers.causal_learn_marks(graph)
        labels = names if labels is None else labels
        return cls.from_numpy(marks, kind=kind, labels=labels, validate=validate)

    def to_numpy(self) -> np.ndarray:
        """A copy of the marks: `i --> j` is `M[i, j] == 1` and `M[j, i] == 2`.

        Returns
        -------
        array
            A square matrix in the order of `labels`, as `from_numpy` takes it.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_numpy().tolist()
        [[0, 1, 0], [2, 0, 1], [0, 2, 0]]
        """
        return self._marks.copy()

    def to_networkx(self) -> Any:
        """A `DiGraph` with arcs from cause to effect, and both arcs for an edge with no direction.

        Each arc's `mark` attribute is the edge as read along that arc.

        Returns
        -------
        networkx.DiGraph
            Its attribute "kind" is this graph's.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> list(graph.to_networkx().successors("rain"))
        ['soil']
        """
        return peers.networkx_graph(self.labels, self.edges(), self.kind)

    def to_causal_learn(self) -> Any:
        """A `GeneralGraph` with the same nodes and marks.

        Returns
        -------
        GeneralGraph
            causal-learn's graph.

        Raises
        ------
        ImportError
            If causal-learn is not installed.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_causal_learn().get_num_edges()
        2
        """
        return peers.causal_learn_graph(self.labels, self.edges(), self.kind)

    def save(self, path: StrPath, *, format: str | None = None) -> None:
        """Write a picture or a graph file, as the name's ending asks.

        Parameters
        ----------
        path, format
            As for `StructureOutput.save`.

        Raises
        ------
        InputError
            If the format is unknown, or the file cannot be written.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.save("farm.graphml")
        """
        from andrey.result import as_result

        as_result(self).save(path, format=format)

    def edges(self) -> list[Edge]:
        """Each edge once, as `(source, mark, target)`, with a lone arrowhead on the right.

        Returns
        -------
        list of Edge
            Named triples.

        Examples
        --------
        >>> andrey.GraphStructure.from_edges([("crop", "<--", "rain")]).edges()
        [Edge(source='rain', mark='-->', target='crop')]
        """
        return [write_edge(self._marks, self.labels, i, j) for i, j in self._pairs()]

    def skeleton(self) -> set[frozenset[str]]:
        """The adjacent pairs.

        Returns
        -------
        set of frozenset
            The two names of each pair.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> {"soil", "rain"} in graph.skeleton()
        True
        """
        return {frozenset((self.labels[i], self.labels[j])) for i, j in self._pairs()}

    def v_structures(self) -> set[tuple[str, str, str]]:
        """Triples `(a, c, b)` with arrowheads at c, a and b not adjacent, and `a < b` by name.

        Returns
        -------
        set of tuple
            The names, with the collider in the middle.

        Examples
        --------
        >>> edges = [("rain", "-->", "crop"), ("sun", "-->", "crop")]
        >>> andrey.GraphStructure.from_edges(edges).v_structures()
        {('rain', 'crop', 'sun')}
        """
        x, z, y = unshielded_triples(graph_of(self._marks)).T
        colliders = (self._marks[z, x] == ARROW) & (self._marks[z, y] == ARROW)
        names = np.array(self.labels, object)
        triples = zip(names[x[colliders]], names[z[colliders]], names[y[colliders]], strict=True)
        return {(min(a, b), c, max(a, b)) for a, c, b in triples}

    def to_dag(self) -> "GraphStructure":
        """One DAG with this graph's skeleton, arrows and v-structures: a consistent extension.

        Returns
        -------
        GraphStructure
            A DAG.

        Raises
        ------
        InputError
            If there is no such DAG, or the graph allows for hidden causes.

        References
        ----------
        Dor and Tarsi (1992).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_cpdag().to_dag().is_markov_equivalent(graph)
        True
        """
        return GraphStructure(dag_marks(self._marks, self._extension()[1]), "dag", self.labels)

    def to_cpdag(self) -> "GraphStructure":
        """The Markov equivalence class that this graph's DAGs belong to.

        Returns
        -------
        GraphStructure
            A CPDAG.

        Raises
        ------
        InputError
            If no DAG has this graph's edges, or it allows for hidden causes.

        References
        ----------
        Chickering (1995).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> [edge.mark for edge in graph.to_cpdag().edges()]
        ['---', '---']
        """
        graph, order = self._extension()
        mark_class(graph, order)
        return GraphStructure(graph.marks, "cpdag", self.labels)

    def to_mag(self, *, hidden: Nodes = ()) -> "GraphStructure":
        """The MAG of a DAG over the nodes that are not `hidden`, or one MAG of a class.

        Parameters
        ----------
        hidden : str or list of str
            The nodes of a DAG that are not measured.

        Returns
        -------
        GraphStructure
            A MAG.

        Raises
        ------
        InputError
            If nodes are hidden in a graph that is no DAG, or the marks are those of no class.

        References
        ----------
        Richardson and Spirtes (2002).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_mag(hidden="soil").edges()
        [Edge(source='rain', mark='-->', target='crop')]
        """
        is_hidden = self._flags(hidden)
        if is_hidden.any():
            if self.kind != "dag":
                raise InputError(f"Only a DAG can have nodes hidden, and this is a {self.kind}.")
            observed = np.flatnonzero(~is_hidden).tolist()
            marks = to_matrix(mag_of_dag(to_mixed(self.to_dag()._marks), observed))
            return GraphStructure(marks, "mag", tuple(self.labels[v] for v in observed))
        if self.kind not in ("mag", "pag"):
            return GraphStructure(self.to_dag()._marks, "mag", self.labels)
        member = mag_marks_in(self._marks)
        if member is None or find_defect(member, "mag", self.labels):
            raise InputError("These marks are not those of an equivalence class of MAGs.")
        return GraphStructure(member, "mag", self.labels)

    def to_pag(self, *, hidden: Nodes = ()) -> "GraphStructure":
        """What independences among the nodes that are not `hidden` can reveal of this graph.

        Parameters
        ----------
        hidden : str or list of str
            The nodes of a DAG that are not measured.

        Returns
        -------
        GraphStructure
            A PAG.

        Raises
        ------
        InputError
            If nodes are hidden in a graph that is no DAG, or the marks are those of no class.

        References
        ----------
        Zhang (2008).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_pag(hidden="soil").edges()
        [Edge(source='rain', mark='o-o', target='crop')]
        """
        mag = self.to_mag(hidden=hidden)
        return GraphStructure(to_matrix(pag_of(to_mixed(mag._marks))), "pag", mag.labels)

    def is_equivalence_class(self) -> bool:
        """Whether the marks are exactly those that some class of DAGs, or of MAGs, shares.

        A PAG that knowledge has oriented further is a valid graph, but is no such class.

        Returns
        -------
        bool
            True if the graph is its own CPDAG or PAG.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.is_equivalence_class(), graph.to_cpdag().is_equivalence_class()
        (False, True)
        """
        try:
            whole = self.to_pag() if self.kind in ("mag", "pag") else self.to_cpdag()
        except InputError:
            return False
        return np.array_equal(whole._marks, self._marks)

    def visible_edges(self) -> list[Edge]:
        """Read as a MAG or PAG: the edges `a --> b` that no hidden common cause can accompany.

        Returns
        -------
        list of Edge
            The visible edges.

        References
        ----------
        Zhang (2008).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.to_mag().visible_edges()
        [Edge(source='soil', mark='-->', target='crop')]
        """
        arrows = visible_arrows(to_mixed(self._marks))
        return [Edge(self.labels[a], "-->", self.labels[b]) for a, b in arrows]

    def apply_meek_rules(self) -> "GraphStructure":
        """This graph with every arrow added that its consistent extensions share.

        Returns
        -------
        GraphStructure
            A graph of the same kind.

        Raises
        ------
        InputError
            If no DAG has this graph's edges, or it allows for hidden causes.

        References
        ----------
        Meek (1995).

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "---", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges, kind="pdag")
        >>> [" ".join(edge) for edge in graph.apply_meek_rules().edges()]
        ['rain --> soil', 'soil --> crop']
        """
        graph, _ = self._extension()
        apply_meek_rules(graph)
        return GraphStructure(graph.marks, self.kind, self.labels)

    def is_markov_equivalent(self, other: "GraphStructure") -> bool:
        """Whether the two graphs imply the same conditional independences.

        Parameters
        ----------
        other : GraphStructure
            The graph to compare with.

        Returns
        -------
        bool
            False too if their nodes differ.

        Raises
        ------
        InputError
            If either graph's marks are those of no class.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.is_markov_equivalent(graph.to_cpdag())
        True
        """
        return self.to_pag() == other.to_pag()

    def is_d_separated(self, x: Nodes, y: Nodes, given: Nodes = ()) -> bool:
        """Whether `given` blocks every path from `x` to `y`. In a MAG or PAG this is m-separation.

        Parameters
        ----------
        x, y, given : str or list of str
            Each is a node, or several.

        Returns
        -------
        bool
            True if the graph implies that `x` and `y` are independent, given those.

        Raises
        ------
        InputError
            If a name is no node, or the three share one.

        Examples
        --------
        >>> edges = [("rain", "-->", "soil"), ("soil", "-->", "crop")]
        >>> graph = andrey.GraphStructure.from_edges(edges)
        >>> graph.is_d_separated("rain", "crop"), graph.is_d_separated("rain", "crop", "soil")
        (False, True)
        """
        sources, targets, blockers = self._flags(x), self._flags(y), self._flags(given)
        if ((sources & targets) | (blockers & (sources | targets))).any():
            raise InputError("x, y and given must not share a node.")
        return not (connected_nodes(self._one_member, sources, blockers) & targets).any()

    @cached_property
    def defect(self) -> str | None:
        """Why this is not a valid graph of its kind, or None if it is one."""
        return find_defect(self._marks, self.kind, self.labels)

    @cached_property
    def structure_hash(self) -> str:
        """A digest of the labels and marks. It ignores the order of the nodes, and the kind."""
        marks, labels = self._marks, self.labels
        ends = zip(*positions(marks != NONE), strict=True)
        marked = sorted((labels[i], labels[j], int(marks[i, j])) for i, j in ends)
        return hashlib.sha256(json.dumps([sorted(labels), marked]).encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GraphStructure):
            return NotImplemented
        return self.kind == other.kind and self.structure_hash == other.structure_hash

    def __hash__(self) -> int:
        return hash(self.structure_hash)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return GraphStructure, (self._marks, self.kind, self.labels)

    def __repr__(self) -> str:
        edges = len(self._pairs())
        return f"<{self.kind} with {len(self.labels)} nodes and {edges} edge{'s' * (edges != 1)}>"

    def _repr_svg_(self) -> str | None:
        """What a notebook shows."""
        from andrey.viz.drawing import inline

        return inline(self)

    def _pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for i, j in index_pairs(self._marks != NONE) if i < j]

    def _extension(self) -> tuple[Graph, np.ndarray]:
        marks = self._marks
        if (
            self.kind in ("mag", "pag")
            or ((marks == CIRCLE) | (marks + marks.T == 2 * ARROW)).any()
        ):
            raise InputError("A graph that allows hidden common causes stands for no single DAG.")
        graph = graph_of(marks)
        order = extension_order(graph)
        if order is None:
            raise InputError("No DAG has this graph's skeleton, arrows and v-structures.")
        return graph, order

    @cached_property
    def _one_member(self) -> Graph:
        return graph_of(self.to_mag()._marks)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.labels)}

    def _flags(self, nodes: Nodes) -> np.ndarray:
        flags = np.zeros(len(self.labels), bool)
        for name in [nodes] if isinstance(nodes, str) else nodes:
            flags[position_of(name, self._index)] = True
        return flags


@lru_cache(maxsize=8)
def default_labels(d: int) -> tuple[str, ...]:
    return tuple([f"x{i}" for i in range(d)])
