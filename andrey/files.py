"""Reading and writing whole files, with errors that a user can act on."""

import os
from pathlib import Path

from andrey.errors import InputError

StrPath = str | os.PathLike[str]


def read_text(path: StrPath) -> str:
    """The text of a UTF-8 file, less any byte-order mark."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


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
