"""Files that are whole or absent, whenever the power goes."""

import hashlib
import os
import tempfile
from pathlib import Path

_DIGEST_BYTES = 32


def file_name(text: str) -> str:
    """Ids and addresses are other people's text, and never become paths."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file in one step. Only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_checked(path: Path, data: bytes) -> None:
    write_atomically(path, hashlib.sha256(data).digest() + data)


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` stored, or None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, data = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return data if hashlib.sha256(data).digest() == digest else None
