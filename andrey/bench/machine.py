"""What a measurement was made on: the processor, and the commit."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import cpuinfo


@cache
def cpu_model() -> str:
    description = cpuinfo.get_cpu_info()
    return description.get("brand_raw") or description["arch_string_raw"]


@cache
def measured_commit() -> str | None:
    """Of the checkout that Andrey runs from, with "+" if its code has changed since."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None

    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        return done.stdout.strip()

    is_changed = bool(git("status", "--porcelain", "andrey", "adapters"))
    return git("rev-parse", "--short=10", "HEAD") + "+" * is_changed or None
