"""The user's Python files: checking a function's parameters, and calling it."""

import ast
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from andrey.bench.settings import Table, check_known, digest_of_files
from andrey.bench.worker import load_script
from andrey.errors import InputError
from andrey.files import read_text


def check_signature(file: Path, function: str, leading: list[str], params: Table) -> None:
    """Read the file without running it: its imports may exist only in its own environment."""
    try:
        statements = ast.parse(read_text(file)).body
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None
    found = [s.args for s in statements if isinstance(s, ast.FunctionDef) and s.name == function]
    if not found:
        raise InputError(f"{file} must define a function {function}({', '.join(leading)}, ...).")
    signature = found[-1]
    positional = [a.arg for a in signature.posonlyargs + signature.args][len(leading) :]
    keyword_only = [argument.arg for argument in signature.kwonlyargs]
    if signature.kwarg is None:
        for key in params:
            check_known(key, positional + keyword_only, "parameter")
    required = positional[: max(0, len(positional) - len(signature.defaults))] + [
        name
        for name, default in zip(keyword_only, signature.kw_defaults, strict=True)
        if not default
    ]
    for name in required:
        if name not in params:
            raise InputError(f"{function}() in {file} needs the parameter {name!r}.")


def call(file: Path, function: str, *arguments: Any, **keywords: Any) -> Any:
    """Call it in this process. Its failure is an InputError that shows the user's own frames."""
    digest = digest_of_files([file])
    with _reported(file, function):
        return _function(file, digest, function)(*arguments, **keywords)


@cache
def _function(file: Path, digest: str, name: str) -> Callable[..., Any]:
    return getattr(load_script(f"own_{digest[:12]}", file), name)


@contextmanager
def _reported(file: Path, function: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = "".join(traceback.format_list([f for f in frames if f.filename == str(file)]))
        ending = f"{type(error).__name__}: {error}"
        raise InputError(f"{function}() in {file} failed:\n{own}{ending}") from None
