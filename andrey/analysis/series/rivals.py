"""Running the other methods for series on the same window."""

from typing import Any

from andrey.analysis.checking.rivals import Rival
from andrey.analysis.series.inputs import Prepared
from andrey.errors import InputError
from andrey.messages import say
from andrey.methods.registry import METHODS

_RIVALS = ("auto", "pcmciplus")


def fit_series_rivals(ready: Prepared, method: str, **shared: Any) -> list[Rival]:
    """`shared` are keywords for those that take them."""
    rivals = []
    for other in (METHODS[name] for name in _RIVALS if name != method):
        say(f"Comparing with {other.name}.")
        params = {key: value for key, value in shared.items() if key in other.keywords()}
        try:
            found = other.load()(ready.window(other.window_depth), **params)
            rivals.append(Rival(other.name, found.structure))
        except InputError as error:
            rivals.append(Rival(other.name, None, str(error)))
    return rivals
