"""From a table's types, and from what was asked for by name, to a model."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from andrey.advice import option
from andrey.data.audit import audited
from andrey.data.audit.cautions import strong_skew
from andrey.data.outliers import without_outliers
from andrey.errors import InputError, quoted, suggestion
from andrey.graphs.lags import series_names
from andrey.knowledge import Knowledge
from andrey.models.base import Model
from andrey.models.categorical import CategoricalModel
from andrey.models.curved import CurvedModel
from andrey.models.curved_factors import CurvedFactorModel
from andrey.models.factors import FactorModel
from andrey.models.linear import LinearModel
from andrey.models.mixed import MixedModel
from andrey.models.rank import RankModel
from andrey.models.tags import DEFAULT_SCORE, SCORES, TESTS
from andrey.notes import Note, Topic, note
from andrey.tables.table import Table
from andrey.tables.types import all_as_categories
from andrey.tables.words import MOST_CODES

Family = TypeVar("Family", bound=type[Model])

MODELS: dict[str, type[Model]] = {}


def register(family: Family) -> Family:
    """Let `model=` name this subclass of `Model`. It also serves as a decorator."""
    MODELS[family.name] = family
    return family


for _family in (LinearModel, CategoricalModel, MixedModel, RankModel, CurvedModel):
    register(_family)


def model_for(
    table: Table,
    knowledge: Knowledge | None = None,
    *,
    model: str | None = None,
    indep_test: str | None = None,
    score_func: str | None = None,
    factors: int | None = None,
    outliers: str | None = None,
    canonical: bool = True,
) -> Model:
    """A named test or score decides the types of numeric columns; otherwise their values do."""
    named = _named_family(model, indep_test, score_func)
    if table.covariance is not None and indep_test and not TESTS[indep_test].takes_covariances:
        raise InputError(f"{indep_test!r} needs rows, and a covariance matrix has none.")
    table = audited(
        table, finds_codes=finds_codes(indep_test) or model not in (None, LinearModel.name)
    )
    if outliers == "drop":
        table = without_outliers(table)
    is_declared = any(name in table.orders for name in table.names) and not (model or indep_test)
    family = named or (RankModel if is_declared else family_by_types(table))
    if named and family.counts_levels:
        table = all_as_categories(table, repr(indep_test or score_func or model))
    made = family.of(table, knowledge, canonical=canonical)
    minds_skew = family.minds_skew and (indep_test is None or TESTS[indep_test].minds_skew)
    if minds_skew and table.findings and table.findings.skewed:
        made.problem.notes.append(strong_skew(list(table.findings.skewed)))
    made.problem.notes += notes_on_types(made.problem.table)
    return with_factors(made, factors) if factors else made


def with_factors(model: Model, count: int) -> Model:
    if isinstance(model, CurvedModel):
        return CurvedFactorModel.beside(model, count)
    return FactorModel.over(model, count)


def model_keywords(asked: Mapping[str, Any]) -> dict[str, Any]:
    """Of a method's keywords, those of `model_for`.

    Whoever sets a model or a strictness asks for the textbook's method, which keeps every row.
    """
    is_textbook = any(asked.get(key) is not None for key in ("model", "lambda_value", "alpha"))
    named = {key: asked.get(key) for key in ("model", "score_func", "factors")}
    return named | {"outliers": asked.get("outliers") or ("keep" if is_textbook else "drop")}


def finds_codes(indep_test: str | None) -> bool:
    """Whether numbers with few values become categories: not for a test that reads numbers."""
    return indep_test is None or TESTS[indep_test].family != LinearModel.name


def _named_family(
    model: str | None, indep_test: str | None, score_func: str | None
) -> type[Model] | None:
    if model is not None and model not in MODELS:
        hint = suggestion(model, MODELS)
        raise InputError(f"model must be one of {quoted(MODELS, 99)}, not {model!r}{hint}.")
    # As a keyword, "linear" also covers tables with categories, which it leaves to their types.
    asked = {
        model: None if model == LinearModel.name else model,
        indep_test: TESTS[indep_test].family if indep_test else None,
        score_func: SCORES[score_func or DEFAULT_SCORE].family,
    }
    if asked[model] and indep_test and asked[indep_test] in (LinearModel.name, MixedModel.name):
        del asked[indep_test]  # the named model brings its own form of that test
    families = {family: name for name, family in asked.items() if family}
    if len(families) > 1:
        raise InputError(f"{quoted(families.values())} suit different kinds of table.")
    return MODELS[next(iter(families))] if families else None


def family_by_types(table: Table) -> type[Model]:
    if not any(table.levels):
        return LinearModel
    columns = zip(table.levels, table.values.T, strict=True)
    has_numbers = any(not levels and np.ptp(column) != 0 for levels, column in columns)
    return MixedModel if has_numbers else CategoricalModel


def notes_on_types(table: Table) -> list[Note]:
    names = [name for name, levels in zip(table.names, table.levels, strict=True) if levels]
    if not names:
        return []
    is_all = len(names) == len(table.names)
    names = series_names(names) if table.recipe else names
    coded = [name for name in (table.findings.coded if table.findings else ()) if name in names]
    return [_categorical(names, coded, is_all)]


@note(Topic.TABLE)
def _categorical(columns: list[str], coded: list[str], is_all: bool) -> str:
    sentence = f"Taken as categorical: {'All columns' if is_all else quoted(columns, 20)}."
    if not coded:
        return sentence
    return (
        f"{sentence} Numbers with up to {MOST_CODES} distinct values count as codes, as in "
        f"{quoted(coded, 4)}; {option('continuous')} overrides that."
    )
