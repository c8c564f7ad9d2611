"""The file a run appends its records to, which survives the run being killed at any moment."""

import fcntl
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from andrey.bench.planning.datasets import Dataset
from andrey.bench.records import FILE_PATTERN, Record, parse_records, read_file, split_torn_end
from andrey.bench.settings import digest_of
from andrey.errors import InputError
from andrey.files import write_atomically
from andrey.messages import say


class Shard(NamedTuple):
    """Part `number` of `total`, counted from 1."""

    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d+)/(\d+)", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"A shard is i/n with i from 1 to n, such as 2/8, not {text!r}.")
        return cls(int(match[1]), int(match[2]))

    @property
    def file_name(self) -> str:
        return (
            "records.jsonl" if self.total == 1 else f"records-{self.number}-of-{self.total}.jsonl"
        )


class Run(NamedTuple):
    """What ties a new record to the others of its folder."""

    run_id: str
    campaign_hash: str


class Journal:
    """A shard's file, which this process alone may write. `others` are the other shards'."""

    def __init__(self, path: Path, fingerprint: str, others: list[Record], files: ExitStack):
        self.path, self.others, self._files = path, others, files
        self._stream = self._lock()
        self._keep(self._read())
        first = next(iter(self.records + others), None)
        # A grown campaign joins the same tables, but its times are not paired with older ones.
        is_resumed = self.records and self.records[-1].plan_hash == fingerprint
        self.run = Run(
            self.records[-1].run_id if is_resumed else _new_run_id(),
            first.campaign_hash if first else fingerprint,
        )

    def in_series(self, dataset: Dataset) -> list[Record]:
        """The records of this dataset and of its other sizes."""
        return list(self._series[dataset.name, dataset.seed])

    def append(self, records: Sequence[Record]) -> None:
        with _writing(self.path):
            for record in records:
                if record.output:
                    self.log_of(record).parent.mkdir(exist_ok=True)
                    write_atomically(self.log_of(record), record.output)
            unwritten = b"".join(record.to_line() for record in records)
            while unwritten:
                unwritten = unwritten[self._stream.write(unwritten) :]
            os.fsync(self._stream.fileno())
        self._index(records)

    def forget(self, records: Sequence[Record]) -> None:
        """Remove these, so that their fits run again, in a run of their own."""
        forgotten = set(map(id, records))
        kept = [record for record in self.records if id(record) not in forgotten]
        write_atomically(self.path, b"".join(record.to_line() for record in kept))
        self._stream = self._lock()
        self._keep(kept)
        self.run = self.run._replace(run_id=_new_run_id())
        with _writing(self.path):
            for record in records:
                self.log_of(record).unlink(missing_ok=True)

    def log_of(self, record: Record) -> Path:
        fit = f"{record.solution} {record.dataset} d{record.d} n{record.n} seed{record.seed}"
        stem = re.sub(r"\W+", "-", fit, flags=re.ASCII).strip("-")[:120]
        return self.path.with_name("logs") / f"{stem}-{digest_of(fit)[:6]}.log"

    def _keep(self, records: list[Record]) -> None:
        self.records: list[Record] = []
        self._series: dict[tuple[str, int | None], list[Record]] = defaultdict(list)
        self._index(records)

    def _index(self, records: Sequence[Record]) -> None:
        self.records += records
        for record in records:
            self._series[record.dataset, record.seed].append(record)

    def _lock(self) -> BinaryIO:
        with _writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            stream = self._files.enter_context(self.path.open("a+b", buffering=0))
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another run is writing {self.path}.") from None
        return stream

    def _read(self) -> list[Record]:
        with _writing(self.path):
            self._stream.seek(0)
            whole_lines, torn = split_torn_end(self._stream.read())
            records = parse_records(whole_lines, self.path)
            if torn:
                say(f"Removing the unfinished last line of {self.path}; that fit will run again.")
                self._stream.truncate(len(whole_lines))
            elif whole_lines and not whole_lines.endswith(b"\n"):
                self._stream.write(b"\n")
        return records


@contextmanager
def open_journal(folder: Path, fingerprint: str, shard: Shard) -> Iterator[Journal]:
    """Take the shard's file for this process alone, with what earlier attempts recorded."""
    path, others = folder / shard.file_name, []
    for other in sorted(folder.glob(FILE_PATTERN)):
        if other != path and (records := read_file(other)):
            others += records
            if not other.name.endswith(f"-of-{shard.total}.jsonl"):
                raise InputError(
                    f"{other} comes from another division into shards, so fits would be recorded "
                    "twice. Use the same number of shards, or another --out."
                )
    with ExitStack() as files:
        yield Journal(path, fingerprint, others, files)


def _new_run_id() -> str:
    return uuid.uuid4().hex[:12]


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
