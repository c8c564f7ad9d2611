"""The command or call that made a report, and its variants, for a reader to copy."""

import shlex
from dataclasses import dataclass
from typing import Any

from andrey.advice import is_command, option
from andrey.knowledge import Knowledge


@dataclass(frozen=True)
class Invocation:
    keywords: dict[str, Any]  # of `andrey.report`
    command: str | None  # what the caller says was typed

    def __str__(self) -> str:
        return self.command or self._call({})

    @property
    def is_typed(self) -> bool:
        """Whether it is a command line, and not a call in Python."""
        return self.command is not None and is_command()

    def with_(self, **changes: Any) -> str:
        """The same with other settings. A list of names is added to those that were given."""
        for key, value in changes.items():
            if isinstance(value, list):
                given = self.keywords.get(key) or []
                changes[key] = [*([given] if isinstance(given, str) else given), *value]
        if not self.is_typed:
            return self._call(changes)
        words = shlex.split(str(self))
        for key, value in changes.items():
            flag, *rest = shlex.split(option(key, value))
            if flag in words:
                del words[words.index(flag) : words.index(flag) + 1 + len(rest)]
            words[-2:-2] = [flag, *rest]  # before `--out`, which comes last
        return shlex.join(words)

    def _call(self, changes: dict[str, Any]) -> str:
        given = [
            f"{key}={'andrey.' * isinstance(value, Knowledge)}{value!r}"
            for key, value in (self.keywords | changes).items()
            if value is not None
        ]
        return f"andrey.report({', '.join(['data', *given])})"
