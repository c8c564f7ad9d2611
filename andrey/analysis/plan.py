"""How a result was made, so that every later step treats the data in the same way."""

from typing import Any

import msgspec

from andrey.data.series.recipe import Recipe
from andrey.errors import InputError
from andrey.graphs.targets import EnvironmentFacts
from andrey.knowledge import Knowledge, from_stored
from andrey.methods.registry import METHODS, Method
from andrey.result import GraphLike, as_result

_RENAMED = {"BottomUpParceLiNGAM": "bottom_up_parce_lingam"}  # as version 0.1 stored it

Groups = list[list[str]]


class Step(msgspec.Struct, omit_defaults=True):
    """The keywords of one call of `andrey.data.select` that bear on rows or cells."""

    ordinal: list[str] | dict[str, list[Any]] | None = None
    missing: Any = None
    drop_rows: list[int] | None = None
    dropped: str | None = None
    sample_size: int | None = None
    counts: str | None = None
    weights: str | None = None
    time: str | None = None
    unit: str | None = None
    lags: int | str | None = None
    environment: str | None = None
    targets: dict[str, list[str] | str] | None = None


class _Request(msgspec.Struct):
    steps: list[Step] = []
    asked: dict[str, Any] = {}


class _Gaps(msgspec.Struct):
    cells: dict[str, int]


class _Model(msgspec.Struct):
    summary: str = ""
    outlying_rows: list[int] = []
    latent: list[str] = []
    loadings: list[dict[str, float]] = []


class Plan(msgspec.Struct):
    """What later steps read of a result's metadata. A graph of the user's own has an empty plan."""

    algorithm: str | None = None
    request: _Request | None = msgspec.field(default=None, name="plan")
    chosen: dict[str, Any] = msgspec.field(default_factory=dict, name="params")
    rows: int | None = None
    categorical: list[str] | None = None
    left_out: dict[str, str] | list[str] = []
    transform: str | None = None
    missing: _Gaps | None = None
    reversible: Groups = []
    series: Recipe | None = None
    environments: EnvironmentFacts | None = None
    model: _Model = msgspec.field(default_factory=_Model)

    @property
    def model_name(self) -> str | None:
        return self.chosen.get("model")

    @property
    def factors(self) -> int:
        count = self.chosen.get("factors") or 0
        if not isinstance(count, int) or count < 0:
            raise _edited("'factors' is no count")
        return count

    @property
    def method(self) -> Method | None:
        return METHODS.get(_RENAMED.get(self.algorithm or "", self.algorithm or ""))

    @property
    def steps(self) -> list[dict[str, Any]]:
        return msgspec.to_builtins(self.request.steps) if self.request else []

    @property
    def knowledge(self) -> Knowledge | None:
        if not (fields := self.chosen.get("knowledge")):
            return None
        try:
            return from_stored(fields)
        except (TypeError, AttributeError):
            raise _edited("'params' has knowledge with other keys") from None


def plan_of(graph: GraphLike) -> Plan:
    """The metadata may come from a file that someone edited, so they are checked."""
    try:
        return msgspec.convert(as_result(graph).metadata, Plan)
    except msgspec.ValidationError as error:
        raise _edited(str(error)) from None


def _edited(fault: str) -> InputError:
    return InputError(f"The graph's metadata are not as a method wrote them: {fault}.")
