"""Reading and writing whole files, with errors that a user can act on."""

import errno
import io
import os
from pathlib import Path
from typing import Any

from andrey.errors import InputError

StrPath = str | os.PathLike[str]

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # the errors of a write to a full disk

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_LARGEST_TEXT = 2**30


def read_text(path: StrPath) -> str:
    """The text of a file, less any byte-order mark."""
    try:
        with open(path, "rb") as stream:
            content = stream.read(_LARGEST_TEXT + 1)
        if len(content) > _LARGEST_TEXT:
            raise InputError(f"{path} is past the limit of {_LARGEST_TEXT >> 20} MB.")
        return io.TextIOWrapper(io.BytesIO(content), encoding_of(str(path), content)).read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not text in any one encoding. Save it as UTF-8.") from None


def read_toml(path: StrPath) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def encoding_of(name: str, head: bytes) -> str:
    """Unicode, or else Windows' Western code page, which is safe to mistake for a sibling."""
    import chardet

    found = chardet.detect(head, max_bytes=len(head) + 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{name} is not text, and its suffix names no other format that is read.")
    return "utf-8" if found == "ascii" else found  # what follows the head may be more than ASCII


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves what was there."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a pipe or device must be written to, not replaced
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
