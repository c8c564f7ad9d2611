"""The file a run appends its records to, which survives the run being killed at any moment."""

import fcntl
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from andrey.bench.records import FILE_PATTERN, Record, parse_records, read_file, split_torn_end
from andrey.errors import InputError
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


class Journal:
    def __init__(self, stream: BinaryIO, path: Path, records: list[Record]):
        self._stream, self.path, self.records = stream, path, records
        self.run_id = records[0].run_id if records else uuid.uuid4().hex[:12]

    def append(self, records: Sequence[Record]) -> None:
        with _writing(self.path):
            unwritten = b"".join(record.to_line() for record in records)
            while unwritten:
                unwritten = unwritten[self._stream.write(unwritten) :]
            os.fsync(self._stream.fileno())
        self.records += records


@contextmanager
def open_journal(folder: Path, fingerprint: str, shard: Shard) -> Iterator[Journal]:
    """Take the shard's file for this process alone, with what earlier attempts recorded."""
    path = folder / shard.file_name
    for other in folder.glob(FILE_PATTERN):
        if other != path and (others := read_file(other)):
            _check_campaign(others, fingerprint, other)
            if not other.name.endswith(f"-of-{shard.total}.jsonl"):
                raise InputError(
                    f"{other} comes from another division into shards, so fits would be recorded "
                    "twice. Use the same number of shards, or another --out."
                )
    with _writing(path):
        folder.mkdir(parents=True, exist_ok=True)
        stream = path.open("a+b", buffering=0)
    with stream:
        with _writing(path):
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another run is writing {path}.") from None
            stream.seek(0)
            whole_lines, torn = split_torn_end(stream.read())
            records = parse_records(whole_lines, path)
            _check_campaign(records, fingerprint, path)
            if torn:
                say(f"Removing the unfinished last line of {path}; that fit will run again.")
                stream.truncate(len(whole_lines))
            elif whole_lines and not whole_lines.endswith(b"\n"):
                stream.write(b"\n")
        yield Journal(stream, path, records)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _check_campaign(records: list[Record], fingerprint: str, path: Path) -> None:
    if any(record.campaign_hash != fingerprint for record in records):
        raise InputError(
            f"{path} holds records of a different campaign: its settings, its options, a file it "
            "names or Andrey's version changed. Choose another --out, or delete the old records."
        )
