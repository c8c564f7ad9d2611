"""Run the exercises of `andrey compile`, and fail if they leave a kernel or a routine uncompiled.

With NUMBA_BOUNDSCHECK=1, every kernel thus runs once with its indices checked. NUMBA_CACHE_DIR must
name an empty folder, since nothing is compiled that the cache holds.
"""

import ast
import logging
from pathlib import Path

from numba.core import event

import andrey
from andrey.warming import exercises
from andrey.warming.processes import ALL

DECORATORS = {
    "kernel",
    "lean_kernel",
    "table_kernel",
    "routine",
    "inlined",
    "summing",
    "implements",
}


def declared() -> set[tuple[Path, str]]:
    found = set()
    for path in Path(andrey.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for decorator in getattr(node, "decorator_list", ()):
                if ast.unparse(decorator).partition("(")[0].lstrip("_") in DECORATORS:
                    found.add((path, node.name))
    return found


def compiled_by_the_exercises() -> set[tuple[Path, str]]:
    with event.install_recorder("numba:compile") as recorder:
        for name in ALL:
            getattr(exercises, name)()
    codes = [happening.data["dispatcher"].py_func.__code__ for _, happening in recorder.buffer]
    return {(Path(code.co_filename), code.co_name) for code in codes}


def main() -> None:
    logging.getLogger("andrey").setLevel(logging.ERROR)
    functions = declared()
    if missed := sorted(functions - compiled_by_the_exercises()):
        listed = "\n".join(f"  {path}: {name}" for path, name in missed)
        raise SystemExit(f"No exercise in andrey/warming/exercises.py reaches:\n{listed}")
    print(f"All {len(functions)} kernels and routines were compiled into kernels that ran.")


if __name__ == "__main__":
    main()
