"""A checksum inside a picture, a page or a map, which tells that smartpc wrote it and that it is unchanged."""

import hashlib
import struct
import zlib
from pathlib import Path

PNG_END = 12  # bytes of the chunk that must come last


def sealed(content: bytes, suffix: str) -> bytes:
    """The content with a comment that viewers ignore. For PNG, JPEG, PDF, SVG and HTML; and JSON gets a last key."""
    place = len(content) - _kept_last(suffix)
    return content[:place] + _seal(content, suffix) + content[place:]


def is_sealed(path: Path, suffix: str = "") -> bool:
    stored, suffix = path.read_bytes(), suffix or path.suffix
    end = len(stored) - _kept_last(suffix)
    content = stored[: end - len(_seal(b"", suffix))] + stored[end:]
    return sealed(content, suffix) == stored


def _kept_last(suffix: str) -> int:
    return {".png": PNG_END, ".json": len("}\n")}.get(suffix.lower(), 0)


def _seal(content: bytes, suffix: str) -> bytes:
    text = b"Written by smartpc, sha256 " + hashlib.sha256(content).hexdigest().encode()
    if suffix.lower() == ".png":
        chunk = b"tEXtComment\0" + text
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    if suffix == ".json":
        return b', "seal": "%b"' % text
    return b"%% %b\n" % text if suffix.lower() == ".pdf" else b"<!-- %b -->\n" % text
