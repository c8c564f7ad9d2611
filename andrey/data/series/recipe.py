"""How a table of series became its window. A result stores this, and later steps follow it."""

from typing import Annotated

import msgspec

from andrey.parameters import MOST_LAGS


class Recipe(msgspec.Struct, frozen=True):
    lags: Annotated[int, msgspec.Meta(ge=1, le=MOST_LAGS)] = 1
    time: str | None = None
    unit: str | None = None
    step: str = "row"
    is_told: bool = True  # False if the default saw for itself that the rows are a series
    left_out: dict[str, str] = {}  # what each column is that has no past of its own
    categorical: list[str] = []  # as the series were read, before any became numbers
    shared: list[str] = []  # the same in all units, so that their rows are copies: causes only
    logged: list[str] = []
    differenced: list[str] = []
    unit_levels: bool = False  # each unit's mean is taken out
    date_levels: bool = False  # so is the mean over the units at each step
    trend: Annotated[int, msgspec.Meta(ge=0, le=10)] = 0  # the degree of its polynomial
    seasons: list[Annotated[float, msgspec.Meta(ge=2)]] = []  # periods of waves, in steps
    unit_trends: bool = False  # each unit has a straight trend of its own
    unit_seasons: list[Annotated[float, msgspec.Meta(ge=2)]] = []  # and waves of these periods

    def changed(self, **fields: object) -> "Recipe":
        return msgspec.structs.replace(self, **fields)

    @property
    def has_terms(self) -> bool:
        return bool(self.unit_levels or self.date_levels or self.trend or self.seasons)
