"""The one description of each method, which the command line, harness, tests and docs all read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from andrey.advice import option
from andrey.errors import InputError, quoted, suggestion
from andrey.methods.keywords import KNOWLEDGE_KEYWORDS, SCORE_KEYWORDS
from andrey.parameters import check_parameters

if TYPE_CHECKING:
    from andrey.result import StructureOutput


@dataclass(frozen=True)
class Method:
    """The function `name` in `andrey.methods.<module>`, described without importing it."""

    name: str
    module: str
    kind: str
    summary: str
    options: tuple[str, ...]
    data_types: tuple[str, ...] = ("continuous", "categorical", "mixed")
    takes_knowledge: bool = True
    takes_environments: bool = False
    takes_time: bool = False
    needs_time: bool = False  # it takes any rows for a series
    window_depth: int = 1  # it reads so many times `lags` steps back
    claims_directions: bool = True  # False if its arrows follow from a choice, as of a tree's root
    needs_non_gaussian_noise: bool = False
    # Settings in place of the recorded ones, when it is fitted again to each half of the rows.
    for_halves: tuple[tuple[str, Any], ...] = ()

    @cache  # noqa: B019 - the registry lives as long as the process
    def load(self) -> Callable[..., "StructureOutput"]:
        return getattr(import_module(f"andrey.methods.{self.module}"), self.name)

    def keywords(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.options)) + KNOWLEDGE_KEYWORDS * self.takes_knowledge

    def taken(self, offered: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the offered keywords that it has."""
        return {key: value for key, value in offered.items() if key in self.keywords()}

    def check_rows(self, has_environments: bool) -> None:
        if has_environments and not self.takes_environments:
            able = [method.name for method in METHODS.values() if method.takes_environments]
            raise InputError(
                f"The method {self.name!r} assumes that all rows come from one system. For "
                f"{option('environment')}, use {quoted(able)}."
            )

    def check_time(self) -> None:
        if not self.takes_time:
            able = [method.name for method in METHODS.values() if method.takes_time]
            raise InputError(
                f"The method {self.name!r} takes the rows as independent, as "
                f"{option('lags', 0)} says. For series, use {quoted(able)}."
            )

    def check(self, params: Mapping[str, object]) -> None:
        """Raise for a keyword that this method lacks, or a value that it does not allow."""
        for key in params:
            if key not in self.keywords():
                takers = [m.name for m in METHODS.values() if key in m.keywords()]
                hint = f" That is a setting of {quoted(takers)}." if takers else ""
                taken = quoted(self.keywords(), 99)
                raise InputError(f"The method {self.name!r} takes {taken}, not {key!r}.{hint}")
        check_parameters(**params)


_TESTED = ("alpha", "indep_test", "collider_rule", "max_depth", "outliers", "threads")
_NO_START = (("start", None),)  # every half would lean towards it

METHODS = {
    method.name: method
    for method in [
        Method(
            "auto",
            "default.auto",
            "cpdag",
            "The default: chooses a model of the table, and anneals BOSS on it",
            (*SCORE_KEYWORDS, "directions", "restarts", "time_limit", "seed", "threads"),
            takes_environments=True,
            takes_time=True,
            # The rounds of annealing mostly confirm what two restarts find.
            for_halves=(("restarts", 2), ("time_limit", None)),
        ),
        Method(
            "pc",
            "pc",
            "cpdag",
            "Removes edges by independence tests, then orients colliders",
            _TESTED,
        ),
        Method(
            "fci",
            "fci",
            "pag",
            "Like PC, but allows for unmeasured common causes",
            _TESTED,
        ),
        Method(
            "gfci",
            "fci",
            "pag",
            "The default's graph, corrected by tests for unmeasured common causes",
            (*_TESTED, *SCORE_KEYWORDS, "time_limit", "seed"),
            for_halves=(("time_limit", None),),
        ),
        Method(
            "ges",
            "operators.ges",
            "cpdag",
            "Adds the best edges to an equivalence class, then removes the worst",
            SCORE_KEYWORDS,
        ),
        Method(
            "xges",
            "operators.ges",
            "cpdag",
            "GES that deletes and reverses first, then tries doing without each edge",
            SCORE_KEYWORDS,
        ),
        Method(
            "gies",
            "operators.gies",
            "cpdag",
            "GES for experiments whose targets are known",
            SCORE_KEYWORDS,
            takes_environments=True,
        ),
        Method(
            "boss",
            "orders.boss",
            "cpdag",
            "Moves each variable to its best place in a causal order",
            (*SCORE_KEYWORDS, "restarts", "seed"),
        ),
        Method(
            "grasp",
            "orders.grasp",
            "cpdag",
            "Improves a causal order by short sequences of edge reversals",
            (*SCORE_KEYWORDS, "depth", "seed"),
        ),
        Method(
            "hc",
            "operators.hill_climbing",
            "dag",
            "Adds, removes or reverses one edge while that helps",
            (*SCORE_KEYWORDS, "start"),
            for_halves=_NO_START,
        ),
        Method(
            "tabu",
            "operators.hill_climbing",
            "dag",
            "Hill climbing that walks on past a local optimum",
            (*SCORE_KEYWORDS, "start", "tabu_length", "patience"),
            for_halves=_NO_START,
        ),
        Method(
            "exact_search",
            "exact",
            "dag",
            "The provably best DAG, for up to 23 variables",
            SCORE_KEYWORDS,
        ),
        Method(
            "hybrid",
            "hybrid",
            "cpdag",
            "The default's search, within the skeleton that tests allow",
            ("alpha", "indep_test", "max_depth", *SCORE_KEYWORDS, "seed", "threads"),
        ),
        Method(
            "chow_liu",
            "trees",
            "dag",
            "The tree of the greatest mutual information",
            ("root",),
            takes_knowledge=False,
            claims_directions=False,
        ),
        Method(
            "tan",
            "trees",
            "dag",
            "A classifier: naive Bayes, with a tree among the features",
            ("class_node", "root"),
            takes_knowledge=False,
            claims_directions=False,
        ),
        Method(
            "naive_bayes",
            "trees",
            "dag",
            "A classifier: the class points at every feature",
            ("class_node",),
            takes_knowledge=False,
            claims_directions=False,
        ),
        Method(
            "direct_lingam",
            "lingam.direct",
            "dag",
            "Orients every edge from non-Gaussian noise, taking off one root at a time",
            ("prune", "device", "threads"),
            data_types=("continuous",),
            needs_non_gaussian_noise=True,
        ),
        Method(
            "ica_lingam",
            "lingam.ica",
            "dag",
            "Orients every edge from non-Gaussian noise, by independent components",
            ("prune", "seed", "max_iter"),
            data_types=("continuous",),
            needs_non_gaussian_noise=True,
            takes_knowledge=False,
        ),
        Method(
            "bottom_up_parce_lingam",
            "lingam.parce",
            "pag",
            "Orders from the sinks up, and leaves open what hidden causes confound",
            ("alpha",),
            data_types=("continuous",),
            needs_non_gaussian_noise=True,
            takes_knowledge=False,
        ),
        Method(
            "pcmciplus",
            "series.pcmci",
            "pdag",
            "For series: removes lagged and same-step links by independence tests",
            ("alpha", "indep_test", "max_depth"),
            takes_time=True,
            needs_time=True,
            window_depth=2,
        ),
        Method(
            "var_lingam",
            "series.var_lingam",
            "dag",
            "For series: an autoregression, and LiNGAM on what that leaves",
            ("prune", "threads"),
            data_types=("continuous",),
            needs_non_gaussian_noise=True,
            takes_time=True,
            needs_time=True,
        ),
        Method(
            "granger",
            "series.granger",
            "dag",
            "For series: tests whose past helps to predict whom, given all the others",
            ("alpha",),
            data_types=("continuous",),
            takes_time=True,
            needs_time=True,
        ),
    ]
}
DEFAULT_METHOD = "auto"
DEFAULT_WITH_HIDDEN_CAUSES = "gfci"


def find_method(name: str | None, hidden: bool = False) -> Method:
    if name is None:
        name = DEFAULT_WITH_HIDDEN_CAUSES if hidden else DEFAULT_METHOD
    if not isinstance(name, str) or name not in METHODS:
        hint = suggestion(name, METHODS)
        raise InputError(f"There is no method {name!r}{hint}; choose from {quoted(METHODS, 99)}.")
    if hidden and METHODS[name].kind != "pag":
        able = [method.name for method in METHODS.values() if method.kind == "pag"]
        raise InputError(f"{name!r} assumes that no cause is hidden; {quoted(able)} do not.")
    return METHODS[name]


def fit(
    data: Any, *, method: str | None = None, hidden: bool = False, **params: Any
) -> "StructureOutput":
    """Learn a causal graph from an array, a DataFrame or an Arrow table.

    Parameters
    ----------
    data : table
        A 2-D array, a DataFrame or an Arrow table, with a row for each observation. For a file,
        pass `andrey.data.read_table(path)`.
    method : str, optional
        The name of a method, such as "pc". By default "auto", which examines the table.
    hidden : bool
        Allow for common causes that are not in the table. The result is then a PAG.
    **params
        The method's own keywords, and those below, which several methods share.

    Other Parameters
    ----------------
    columns, exclude, categorical, continuous, ordinal, missing, drop_rows, transform
        Table keywords, which choose and prepare the rows and columns. See `andrey.data.select`.
    sample_size, counts, weights, environment, targets, time, unit, lags
        Table keywords, which say what the rows stand for. See `andrey.data.select`.
    knowledge : Knowledge, optional
        A knowledge keyword: tiers, and required and forbidden edges.
    first, last : list of str, optional
        Knowledge keywords: the columns that no other causes, and those that cause no other.
    score_func : {"bic", "bdeu", "k2"}, optional
        The score. This and the next seven are the score keywords.
    lambda_value : float, optional
        The multiple of the textbook BIC penalty. By default it suits the table.
    edge_cost : float, optional
        A further cost for each edge. It has a default only where `lambda_value` takes its own.
    equivalent_sample_size : float, optional
        The weight of BDeu's prior, in rows. By default 10.
    max_parents : int, optional
        No DAG of the result gives a variable more parents.
    model : {"linear", "rank", "curved"}, optional
        What is assumed of the relations.
    factors : int, optional
        The number of hidden factors. The default method chooses it.
    outliers : {"drop", "keep"}, optional
        What to do with rows that are far from all the others.
    seed : int
        The seed of the random choices. The same data and seed give the same result.
    threads : int, optional
        Threads for the work. By default, every core.

    Returns
    -------
    StructureOutput
        The graph. `print` it for the edges and what they mean.

    Raises
    ------
    InputError
        If there is no such method, or it cannot take the table or a keyword.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> result = andrey.fit(data, first=["asia", "smoke"])
    >>> sorted(result.parents("either"))
    ['lung', 'tub']
    """
    return find_method(method, hidden).load()(data, **params)
