"""Keeps what is slow to derive from the source, such as exported networks, from one start to the next."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from smartpc.files import replacing

MAX_FILES = 32


def source_fingerprint(*subpackages: str) -> str:
    """Changes whenever a source file in these parts of smartpc, or at these absolute paths, does."""
    paths = sorted(path for name in subpackages for path in (Path(__file__).parent / name).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def is_first_time(name: str) -> bool:
    """True once for each name, and never where nothing can be cached."""
    try:
        path = _folder() / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.seen"
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    except (OSError, RuntimeError):
        return False
    return True


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """`name` must change whenever the content would. Without a usable cache folder it only takes longer."""
    try:
        path = _folder() / name
    except RuntimeError:  # the user has no home folder
        return make()
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            with suppress(OSError):  # so that what is in use is the last to go
                os.utime(path)
            return stored[32:]
    content = make()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of the user's weights
        with replacing(path) as partial:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
        for old in sorted(path.parent.glob(f"*{path.suffix}"), key=os.path.getmtime)[:-MAX_FILES]:
            old.unlink()
    return content


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "smartpc").expanduser()
