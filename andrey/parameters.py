"""Every keyword's allowed values, declared once, for the functions and the command line alike."""

import csv
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from andrey.errors import InputError
from andrey.files import read_toml


class Parameter(NamedTuple):
    help: str
    allowed: str  # completes "must be ..."
    accepts: Callable[[Any], bool]
    parse: Callable[[str], Any]  # reads the command-line form
    optional: bool = True  # whether None is allowed too


def _is_real(value: object) -> bool:
    return isinstance(value, float | Real) and not isinstance(value, bool) and math.isfinite(value)


def _whole(least: int, help: str, *, most: int = 2**63 - 1, optional: bool = True) -> Parameter:
    def accepts(value: Any) -> bool:
        return (
            isinstance(value, Integral) and type(value) is not bool and least <= int(value) <= most
        )

    allowed = f"a whole number from {least}" + (f" to {most:,}" if most < 2**62 else "")
    return Parameter(help, allowed, accepts, int, optional)


def _positive(help: str, *, optional: bool = True) -> Parameter:
    return Parameter(help, "a positive number", lambda v: _is_real(v) and v > 0, float, optional)


def _share(help: str, *, may_be_one: bool = False, optional: bool = False) -> Parameter:
    def accepts(value: Any) -> bool:
        return _is_real(value) and (0 < value < 1 or (may_be_one and value == 1))

    return Parameter(help, "a number between 0 and 1", accepts, float, optional)


def _one_of(*choices: str, help: str) -> Parameter:
    allowed = " or ".join(map(repr, choices))
    return Parameter(f"{help}: {', '.join(choices)}.", allowed, lambda v: _is_in(v, choices), str)


def _column(help: str) -> Parameter:
    return Parameter(help, "a column's name", lambda value: isinstance(value, str), str)


def _columns(help: str) -> Parameter:
    return Parameter(
        f"{help} Put commas between names.",
        "a list of column names",
        lambda value: isinstance(value, Iterable),
        _split,
    )


def _is_in(value: object, choices: tuple[str, ...]) -> bool:
    return isinstance(value, str) and value in choices


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2 and all(map(_is_real, value))
    return is_pair and 0 <= value[0] <= value[1] and value[1] > 0


def _is_knowledge(value: object) -> bool:
    from andrey.knowledge import Knowledge

    return isinstance(value, Knowledge)


def _read_knowledge(path: str) -> object:
    from andrey.knowledge import Knowledge

    return Knowledge.read(path)


def _is_targets(value: Any) -> bool:
    kinds = str | list | tuple | set | frozenset
    return isinstance(value, Mapping) and all(isinstance(item, kinds) for item in value.values())


def _read_targets(path: str) -> object:
    content = read_toml(path)
    return content["targets"] if isinstance(content.get("targets"), dict) else content


def _is_graph(value: object) -> bool:
    from andrey.graphs.structure import GraphStructure

    return isinstance(getattr(value, "structure", value), GraphStructure)


def _read_graph(path: str) -> object:
    from andrey.graphs.formats import read_graph

    return read_graph(path)


def _is_codes(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_codes, value.values()))
    is_list = isinstance(value, list | tuple | set)
    return all(isinstance(code, str | Real) for code in (value if is_list else [value]))


def _is_rows(value: Any) -> bool:
    return isinstance(value, list | tuple | range) and all(map(_whole(1, "").accepts, value))


def _is_encoding(value: object) -> bool:
    try:
        return isinstance(value, str) and "a".encode(value).decode(value) == "a"
    except (LookupError, ValueError):
        return False


def _yes_or_no(text: str) -> bool:
    return bool(["no", "yes"].index(text.lower()))


def _split(text: str) -> list[str]:
    """On the command line a list is one line of CSV: an item with a comma goes in quotes."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))


# Those of `andrey.data.select`, and of `andrey.data.read_table`.
COLUMN_KEYWORDS = (
    "columns",
    "exclude",
    "categorical",
    "continuous",
    "ordinal",
    "missing",
    "drop_rows",
    "transform",
    "sample_size",
    "counts",
    "weights",
    "time",
    "unit",
    "lags",
    "environment",
    "targets",
)
READING_KEYWORDS = ("encoding", "delimiter", "decimal", "skip_rows", "header", "sheet")

MOST_LAGS = 400
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " "}

PARAMETERS = {
    "alpha": _share(
        "Significance level of each test. By default it follows from the table's size.",
        optional=True,
    ),
    "adjust": _columns("Adjust for these columns, in place of the graph's choice."),
    "horizon": _whole(0, "For series, the last step of the response.", most=MOST_LAGS),
    "direct": Parameter(
        "", "True or False", lambda value: isinstance(value, bool), bool, optional=False
    ),
    "confidence": _share("The level of an interval."),
    "threshold": _share("The share of resamples that must have an edge.", may_be_one=True),
    "resamples": _whole(2, "Halves of the rows to refit.", most=100_000, optional=False),
    "indep_test": Parameter(
        "The test: fisherz, chisq, gsq, mixed, or rcot for curves. By default it follows from "
        "the columns.",
        "'fisherz', 'chisq', 'gsq', 'mixed', 'rcot' or a function (i, j, given) -> p-value",
        lambda v: callable(v) or _is_in(v, ("fisherz", "chisq", "gsq", "mixed", "rcot")),
        str,
    ),
    "collider_rule": _one_of(
        "maxp", "majority", "conservative", "sepsets", help="How colliders are decided"
    ),
    "max_depth": _whole(0, "The most variables that a test conditions on."),
    "lambda_value": _positive(
        "Multiple of the textbook BIC penalty. By default it follows from the table's size."
    ),
    "edge_cost": Parameter(
        "A further cost for each edge. It has a default only where lambda-value takes its own.",
        "a number from 0",
        lambda v: _is_real(v) and v >= 0,
        float,
    ),
    "model": Parameter(
        "What is assumed of the relations: linear, rank or curved.",
        "the name of a model",
        lambda v: isinstance(v, str),
        str,
    ),
    "factors": _whole(0, "The number of hidden factors. The default method chooses it.", most=50),
    "outliers": _one_of("drop", "keep", help="What to do with rows far from all the others"),
    "directions": _one_of(
        "shape", "independence", help="What arrows may rest on; shape adds curves and skewed noise"
    ),
    "score_func": _one_of("bic", "bdeu", "k2", help="The score"),
    "equivalent_sample_size": _positive("The weight of BDeu's prior, in rows. By default 10."),
    "root": _column("The column at the root of the tree."),
    "class_node": _column("The column to predict."),
    "columns": _columns("Use only these columns."),
    "exclude": _columns("Leave out these columns."),
    "categorical": _columns("Take these columns as categories."),
    "continuous": _columns("Take these columns as numbers."),
    "ordinal": _columns("These columns are ordered scales. For words, write size=S<M<L."),
    "missing": Parameter(
        "Further words or numbers that mark a gap, such as -999, or age=99 for one column. Put "
        "commas between them.",
        "a word, a number, a list of them, or a dict of those by column",
        _is_codes,
        _split,
    ),
    "drop_rows": Parameter(
        "Leave out these data rows, the first being 1. Put commas between them.",
        "a list of row numbers from 1",
        _is_rows,
        lambda text: [int(number) for number in text.split(",")],
    ),
    "transform": _one_of("rank", help="Replace each continuous column by normal scores"),
    "sample_size": _whole(
        2, "The table is a covariance or correlation matrix of this many rows.", most=10**12
    ),
    "counts": _column("The column that says how many observations each row stands for."),
    "weights": _column("The column of sampling weights."),
    "environment": _column("The column that names each row's experiment, site or regime."),
    "targets": Parameter(
        'A TOML file with a line such as drug = ["x3"] for each environment whose targets are '
        "known.",
        "a dict from environments to lists of the columns that were set",
        _is_targets,
        _read_targets,
    ),
    "time": _column("The column of dates or numbers that puts the rows in time order."),
    "unit": _column("The column that names whose series each row belongs to."),
    "lags": Parameter(
        "How many steps back causes may lie, or auto. 0 takes the rows as independent.",
        f"a whole number from 0 to {MOST_LAGS}, or 'auto'",
        lambda v: _is_in(v, ("auto",)) or _whole(0, "", most=MOST_LAGS).accepts(v),
        lambda text: text if text == "auto" else int(text),
    ),
    "encoding": Parameter(
        "The text's encoding, such as cp1251.", "the name of an encoding", _is_encoding, str
    ),
    "delimiter": Parameter(
        "What stands between cells: one character, tab or space.",
        "one ASCII character other than a quote or a line end",
        lambda v: isinstance(v, str) and len(v) == 1 and v.isascii() and v not in '"\r\n\0',
        lambda text: _DELIMITER_NAMES.get(text, text),
    ),
    "decimal": Parameter(
        "The mark before decimals: . or ,", "'.' or ','", lambda v: _is_in(v, (".", ",")), str
    ),
    "skip_rows": _whole(0, "Lines above the column names.", most=10**6),
    "header": Parameter(
        "Whether the first row holds names: yes or no.",
        "yes or no (True or False)",
        lambda v: isinstance(v, bool),
        _yes_or_no,
    ),
    "sheet": Parameter(
        "The sheet of a workbook, by name or from 1.", "text", lambda v: isinstance(v, str), str
    ),
    "max_parents": _whole(0, "The most parents that a variable may have."),
    "restarts": _whole(0, "Rounds of disturbing the best order and searching on."),
    "depth": _whole(1, "The longest sequence of tucks that GRaSP tries.", most=20, optional=False),
    "time_limit": _positive("Seconds to search for. Without it the result is reproducible."),
    "start": Parameter(
        "A graph file to start from.", "a GraphStructure or a result", _is_graph, _read_graph
    ),
    "tabu_length": _whole(1, "For how many moves a move cannot be undone.", most=10**6),
    "patience": _whole(1, "Moves without a better graph before tabu search stops."),
    "knowledge": Parameter(
        "A file of tiers, required and forbidden edges, in TOML or Tetrad's format.",
        "an andrey.Knowledge",
        _is_knowledge,
        _read_knowledge,
    ),
    "first": _columns("No other column causes these."),
    "last": _columns("These cause no other column."),
    "threads": _whole(1, "Threads for the search. By default, every core.", most=1024),
    "seed": _whole(0, "Seed of the random choices.", optional=False),
    "prune": _one_of("bic", "adaptive_lasso", help="How a causal order is thinned to a graph"),
    "device": _one_of("cpu", "cuda", help="Where the search runs"),
    "max_iter": _whole(1, "The most iterations of FastICA.", optional=False),
    "d": _whole(2, "Variables."),
    "n": _whole(2, "Rows."),
    "degree": _positive("Mean number of edges at a variable."),
    "simulate.weights": Parameter(
        "Smallest and largest size of a coefficient, as LOW,HIGH.",
        "a pair (low, high) with 0 <= low <= high",
        _is_range,
        lambda text: tuple(map(float, text.split(","))),
    ),
    "noise": _one_of("gaussian", "uniform", "laplace", "exponential", "student", help="The noise"),
}


def parameter_of(name: str, scope: str = "") -> Parameter:
    """A keyword that means something else to one function is declared as `scope.name`."""
    return PARAMETERS.get(f"{scope}.{name}") or PARAMETERS[name]


def check_parameters(scope: str = "", /, **values: object) -> None:
    for name, value in values.items():
        parameter = parameter_of(name, scope)
        if not (parameter.optional if value is None else parameter.accepts(value)):
            raise InputError(f"{name} must be {parameter.allowed}, not {value!r}.")
