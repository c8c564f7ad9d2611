"""The record of one timed repeat, and reading files of them."""

import json
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from andrey.bench.estimates import Confidence, unpack_confidences, unpack_graph
from andrey.bench.settings import field_at_fault
from andrey.errors import InputError
from andrey.files import StrPath
from andrey.graphs.structure import GraphStructure
from andrey.messages import say

FORMAT_VERSION = 1
FILE_PATTERN = "records*.jsonl"
STATUSES = ("ok", "timeout", "memory", "crash", "missing", "skipped")
PAIR_KIND = "pair"  # in place of a graph's kind, for a solution that scores cause-effect pairs
EVERY_GROUP = "*"  # the group of a reference that is compared with every other solution

_LINE_START = b'{"format_version": '
_LONGEST_REASON = 300


@dataclass(frozen=True, kw_only=True)
class Record:
    """docs/harness.md describes each field. A new one needs a default, so that old files open."""

    format_version: int = FORMAT_VERSION
    campaign: str
    campaign_hash: str
    run_id: str
    dataset: str
    d: int
    n: int
    seed: int | None
    dataset_hash: str
    solution: str
    package: str
    method: str
    params: dict[str, Any] = field(default_factory=dict)
    params_used: dict[str, Any] | None = None
    group: str
    reference: bool
    repeat: int
    versions: dict[str, str] = field(default_factory=dict)
    commit: str | None = None
    cpu: str
    threads: int
    warmup: str
    wall_seconds: float
    memory_gb: float
    status: str
    reason: str | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    baseline_bytes: int | None = None
    kind: str | None = None
    edges: int | None = None
    valid: bool | None = None
    defect: str | None = None
    structure_hash: str | None = None
    metrics: dict[str, int | float | None] | None = None
    empty_shd: int | None = None
    bic: float | None = None
    bic_penalty: float = 1.0
    yardstick: str | None = None
    timed: bool = True
    plan_hash: str | None = None
    data_digest: str | None = None
    data_family: str | None = None
    data_point: dict[str, Any] = field(default_factory=dict)
    solution_digest: str | None = None
    family: str | None = None
    point: dict[str, Any] = field(default_factory=dict)
    variance_sortability: float | None = None
    r2_sortability: float | None = None
    packed_estimate: str | None = field(default=None, repr=False)
    packed_truth: str | None = field(default=None, repr=False)
    packed_confidences: str | None = field(default=None, repr=False)
    # What a failed fit printed. It may hold paths, so it goes to a file of its own.
    output: str = field(default="", repr=False, compare=False)

    @property
    def estimate(self) -> GraphStructure | None:
        """The graph that the fit returned."""
        return unpack_graph(self.packed_estimate) if self.packed_estimate else None

    @property
    def truth(self) -> GraphStructure | None:
        """The graph that it was scored against."""
        return unpack_graph(self.packed_truth) if self.packed_truth else None

    @property
    def confidences(self) -> list[Confidence]:
        return unpack_confidences(self.packed_confidences) if self.packed_confidences else []

    def to_line(self) -> bytes:
        stored = {name: value for name, value in vars(self).items() if name != "output"}
        return json.dumps(stored, allow_nan=False).encode() + b"\n"


def anonymous(reason: str) -> str:
    """One short line, without the paths and host names that error messages tend to hold."""
    reason = re.sub(r"\w+://\S+|(?<=host=)[^,\s)]+", "<address>", reason)
    reason = re.sub(r"""(['"])~?/[^'"]*\1|(?<![\w.)\]])~?/[^\s'",:)]+""", "<path>", reason)
    host = socket.gethostname()
    for name in (host, host.partition(".")[0]):
        reason = re.sub(rf"\b{re.escape(name)}\b", "<host>", reason)
    return " ".join(reason.split())[:_LONGEST_REASON]


def split_torn_end(content: bytes) -> tuple[bytes, bytes]:
    """The whole lines, and the start of a last record whose writing was cut off."""
    last = content.rpartition(b"\n")[2]
    begun = last.rstrip(b"\0")  # a power cut can leave zeros where the data should be
    if not (begun.startswith(_LINE_START) or _LINE_START.startswith(begun)):
        return content, b""
    try:
        json.loads(last)
    except ValueError:
        return content[: len(content) - len(last)], last
    return content, b""


def parse_records(content: bytes, path: Path) -> list[Record]:
    records = []
    for number, line in enumerate(content.split(b"\n"), 1):
        if line.strip():
            try:
                records.append(_parse(line))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return records


def read_file(path: Path) -> list[Record]:
    try:
        whole_lines, torn = split_torn_end(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if torn:
        say(f"Ignoring the unfinished last line of {path}.")
    return parse_records(whole_lines, path)


def read_records(places: Iterable[StrPath]) -> list[Record]:
    """The records in the given files and folders, shards included. Copies count once."""
    unique: dict[tuple[object, ...], Record] = {}
    for place in map(Path, places):
        paths = sorted(place.glob(FILE_PATTERN)) if place.is_dir() else [place]
        records = [record for path in paths for record in read_file(path)]
        if not records:
            raise InputError(f"{place} holds no records. `andrey bench run` makes them.")
        for r in records:
            unique.setdefault((r.run_id, r.dataset, r.d, r.n, r.seed, r.solution, r.repeat), r)
    return list(unique.values())


def _parse(line: bytes) -> Record:
    try:
        values = json.loads(line)
    except ValueError:
        raise InputError("This is not JSON.") from None
    if not isinstance(values, dict) or type(values.get("format_version")) is not int:
        raise InputError("This is not a benchmark record.")
    if values["format_version"] > FORMAT_VERSION:
        raise InputError(f"Record format {values['format_version']} needs a newer Andrey.")
    try:
        record = msgspec.convert(values, Record)
    except msgspec.ValidationError as error:
        name = field_at_fault(error)
        if name not in values:
            raise InputError(f"The record lacks {name!r}.") from None
        raise InputError(f"{name!r} cannot be {values[name]!r}.") from None
    if record.status not in STATUSES:
        raise InputError(f"'status' cannot be {record.status!r}.")
    if record.status == "ok" and not (record.seconds or 0) > 0:
        raise InputError("A finished fit needs a positive 'seconds'.")
    return record
