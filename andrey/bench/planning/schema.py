"""The keys of a campaign file and their values. msgspec checks them; the words are ours."""

from typing import Annotated, Any, Literal, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Meta

from andrey.bench.settings import Table, check_known, field_at_fault
from andrey.errors import InputError
from andrey.pairs.inputs import FEWEST_ROWS

_NOT_EMPTY = Meta(min_length=1)
_OR_LIST = ", or a list of those without repeats"


def _whole(lowest: int) -> Meta:
    return Meta(ge=lowest, description=f"a whole number from {lowest} up")


def _several(description: str) -> Meta:
    return Meta(description=description + _OR_LIST)


Flag = Annotated[bool, Meta(description="true or false")]
Text = Annotated[str, Meta(description="text")]
Name = Annotated[
    str,
    Meta(pattern=r"^(?=.*\S)[^\x00-\x1f\x7f-\x9f\u2028\u2029]+\Z", description="a line of text"),
]
Names = Annotated[Name | Annotated[list[Name], _NOT_EMPTY], _several("a line of text")]
Number = Annotated[int | float, Meta(description="a number")]
Positive = Annotated[float, Meta(gt=0, lt=1e15, description="a positive number")]
Share = Annotated[float, Meta(ge=0, le=1, description="a share from 0 to 1")]
Count = Annotated[int, _whole(1)]
Seed = Annotated[int, _whole(0)]
Seeds = Annotated[Seed | Annotated[list[Seed], _NOT_EMPTY], _several("a whole number from 0 up")]
SeedsByData = Annotated[
    Seeds | dict[str, Seeds],
    _several("a table of seeds by the data's names, a whole number from 0 up"),
]
Size = Annotated[int, _whole(2)]
Sizes = Annotated[Size | Annotated[list[Size], _NOT_EMPTY], _several("a whole number from 2 up")]
PairRows = Annotated[int, _whole(FEWEST_ROWS)]
PairSizes = Annotated[
    PairRows | Annotated[list[PairRows], _NOT_EMPTY],
    _several(f"a whole number from {FEWEST_ROWS} up"),
]
Range = Annotated[tuple[Number, Number], Meta(description="[lowest, highest]")]
Keywords = Annotated[dict[str, Any], Meta(description="a table")]
Grid = Annotated[
    dict[str, Annotated[list[Any], _NOT_EMPTY]],
    Meta(description="a table of lists, none of them empty"),
]
Tables = Annotated[
    list[dict[str, Any]],
    Meta(min_length=1, description="one or more tables, each under [[double brackets]]"),
]
Arguments = Annotated[
    list[str],
    Meta(
        min_length=1,
        description='a list of arguments, such as ["Rscript", "fit.R", "{data}", "{out}"]',
    ),
]
Targets = Annotated[dict[str, list[Name]], Meta(description="a table of lists of columns")]
Warmup = Literal["small", "full", "none"]
Yardstick = Literal["shd_class", "shd_dag", "wrong_pairs"]


class Keys(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    def given(self, *names: str) -> Table:
        """Those of the named keys that have a value."""
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


class CampaignKeys(Keys, kw_only=True):
    format_version: Count
    data: Tables
    solutions: Tables
    name: Name
    description: Text = ""
    seeds: Seeds = msgspec.field(default_factory=lambda: [0, 1, 2])
    threads: Count = 1
    skip_larger: Flag = True
    bic_penalty: Positive = 1.0
    yardstick: Yardstick = "shd_class"
    timed: Flag = True
    repeats: Count = 1
    warmup: Warmup = "small"
    wall_seconds: Positive = 600
    memory_gb: Positive = 8


class DataGrid(Keys, kw_only=True):
    grid: Grid


class DataKeys(Keys, kw_only=True):
    name: Name | None = None
    standardize: Flag | None = None


class RegimeKeys(DataKeys, kw_only=True):
    regime: Name
    d: Sizes
    n: Sizes | None = None
    seeds: Seeds | None = None
    degree: Number | None = None
    weights: Range | None = None
    noise: Name | None = None


class GeneratorKeys(DataKeys, kw_only=True):
    generator: Name
    d: Sizes
    n: Sizes | None = None
    seeds: Seeds | None = None
    params: Keywords = msgspec.field(default_factory=dict)


class PublishedKeys(DataKeys, kw_only=True):
    dataset: Name
    n: Sizes | None = None
    seeds: Seeds | None = None
    categorical: Flag = False


class FileKeys(DataKeys, kw_only=True):
    file: Name
    truth: Name | None = None
    exclude: Names | None = None
    environment: Name | None = None
    targets: Targets | None = None


class PairKeys(Keys, kw_only=True):
    pairs: Literal["simulated", "folder"]
    name: Name | None = None
    seeds: Seeds | None = None


class SimulatedPairKeys(PairKeys, kw_only=True):
    count: Count
    n: PairSizes = 1000
    min_n: PairRows | None = None
    messy: Share | None = None
    cases: Names | None = None
    mechanisms: Names | None = None
    noises: Names | None = None


class PairFolderKeys(PairKeys, kw_only=True):
    folder: Name | None = None
    max_n: PairRows | None = None


class SolutionKeys(Keys, kw_only=True):
    repeats: Count
    warmup: Warmup
    wall_seconds: Positive
    memory_gb: Positive
    name: Name | None = None
    params: Keywords = msgspec.field(default_factory=dict)
    grid: Grid = msgspec.field(default_factory=dict)
    group: Name | None = None
    reference: Flag | None = None
    min_d: Count = 1
    max_d: Count | None = None
    seeds: SeedsByData | None = None
    datasets: Names | None = None
    told: Literal["nothing", "environments", "targets"] = "nothing"


class PackageKeys(SolutionKeys, kw_only=True):
    package: Name
    method: Name
    python: Name | None = None


class OwnKeys(SolutionKeys, kw_only=True):
    kind: Literal["dag", "cpdag", "pdag", "pag", "pair"]
    encoding: Literal["marks", "adjacency", "probabilities"] = "marks"


class ScriptKeys(OwnKeys, kw_only=True):
    file: Name
    python: Name | None = None
    requirements: Name | None = None


class CommandKeys(OwnKeys, kw_only=True):
    command: Arguments
    name: Name


Schema = TypeVar("Schema", bound=Keys)


def checked(table: Table, schema: type[Schema]) -> Schema:
    """The table as the schema's attributes. InputError names the key at fault."""
    for key in table:
        check_known(key, schema.__struct_fields__, "key")
    types = get_type_hints(schema, include_extras=True)
    try:
        keys = msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        key = field_at_fault(error)
        if key not in table:
            raise InputError(f"The key {key!r} is missing.") from None
        raise _wrong_value(key, table[key], types[key]) from None
    for key, value in table.items():
        if _allowed(types[key]).endswith(_OR_LIST) and _has_repeats(value):
            raise _wrong_value(key, value, types[key])
    return keys


def _has_repeats(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_has_repeats, value.values()))
    return isinstance(value, list) and len(set(value)) < len(value)


def _wrong_value(key: str, value: object, annotation: Any) -> InputError:
    return InputError(f"{key!r} must be {_allowed(annotation)}, not {value!r}.")


def _allowed(annotation: Any) -> str:
    parts = get_args(annotation)
    if isinstance(parts[-1], Meta):
        return parts[-1].description or ""
    if isinstance(parts[0], str):
        return "one of " + ", ".join(map(repr, parts))
    return _allowed(parts[0])  # of `X | None`
