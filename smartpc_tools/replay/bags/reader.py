"""A recording of any kind as one stream of records.

Each storage file is opened by itself, so a bag reads the same without its metadata.yaml, which a crash leaves out.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1, rosbag2

from smartpc.errors import InputError
from smartpc.files import blaming, real_path
from smartpc_tools.replay.bags.marks import METADATA_FILE, is_bag_folder
from smartpc_tools.replay.bags.records import OLD_TRANSFORMS, TRANSFORMS, Record
from smartpc_tools.replay.bags.salvage import SALVAGERS, Raw, zstd

STORAGE_FILE = re.compile(r".*\.(mcap|db3|bag)(\.zstd|\.zst|\.active)?")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Bag(ExitStack):
    """A folder or a bare file: sqlite3, MCAP or ROS 1; compressed, split or cut short. Use it in a `with` block."""

    def __init__(self, path: str | Path) -> None:
        super().__init__()
        self.path = Path(path)
        self.warnings: list[str] = []
        self.counts: Counter[tuple[str, str]] = Counter()  # messages by topic and type
        self.storage_files = self._storage_files()
        with ExitStack() as opened:
            self._files = [self._open(file, opened) for file in self.storage_files]
            self.push(opened.pop_all())

    def folders(self) -> list[Path]:
        """Those whose storage files are all read as this bag, even where it was opened by one file's name."""
        named = self.path.parent if self.path.name == METADATA_FILE else self.path
        files = [path for file in self.storage_files for path in (file.absolute(), real_path(file))]
        return [named] * named.is_dir() + [file.parent for file in files if _is_part_of_its_folder(file)]

    def topics(self, msgtype: str) -> list[str]:
        return sorted(topic for (topic, kind), count in self.counts.items() if count and _current(kind) == msgtype)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order in which they were recorded."""
        for name, is_ros1, read in self._files:
            try:
                for topic, msgtype, time, data in read(topics):
                    plain = zstd.decompress(data) if not is_ros1 and data[:4] == ZSTD_MAGIC else data
                    yield Record(topic, _current(msgtype), time, plain, is_ros1)
            except Exception as error:  # each storage format and decompressor has errors of its own
                self._warn(f"{name} is damaged ({error}); only what comes before the damage is read")

    def _storage_files(self) -> list[Path]:
        if not self.path.exists():
            raise InputError(f"{self.path} does not exist")
        folder = self.path.parent if self.path.name == METADATA_FILE else self.path
        files = [f for f in (folder.iterdir() if folder.is_dir() else [folder]) if STORAGE_FILE.fullmatch(f.name)]
        if not files:
            raise InputError(f"{self.path} is not a bag: expected a .mcap, .db3 or .bag file, or a folder of them")
        if (folder / METADATA_FILE).is_file():
            listed = re.findall(r"[^\s/'\"]+\.(?:mcap|db3)\b", (folder / METADATA_FILE).read_text(errors="replace"))
            for name in sorted({name for name in listed if not any(name in file.name for file in files)}):
                self._warn(f"{name}, which metadata.yaml lists, is missing")
        # `ros2 bag play` leaves a decompressed copy beside a compressed file.
        files = [file for file in files if file.with_name(f"{file.name}.zstd") not in files and file.name[:2] != "._"]
        return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))

    def _open(self, file: Path, opened: ExitStack) -> tuple[str, bool, Callable[[Collection[str]], Iterator[Raw]]]:
        name, kind = file.name, STORAGE_FILE.findall(file.name)[0][0]
        if file.suffix in (".zstd", ".zst"):
            file = self._decompress(file, Path(opened.enter_context(TemporaryDirectory()), f"storage.{kind}"))
        try:
            if file.with_name(f"{file.name}-wal").exists() and file.with_name(f"{file.name}-wal").stat().st_size:
                raise InputError("its write-ahead log was never merged")
            reader: Any = opened.enter_context(rosbag1.Reader(file) if kind == "bag" else rosbag2.Reader(file))
        except PermissionError:
            raise
        except Exception as error:  # a cut can land anywhere in a parser
            found = Counter((topic, msgtype) for topic, msgtype, _, _ in SALVAGERS[kind](file))
            self.counts.update(found)
            cause = str(error).rstrip(".")
            self._warn(f"{name} is cut short or damaged ({cause}); {found.total()} messages are readable")
            return name, kind == "bag", lambda topics: (raw for raw in SALVAGERS[kind](file) if raw[0] in topics)

        def read(topics: Collection[str]) -> Iterator[Raw]:
            connections = [connection for connection in reader.connections if connection.topic in topics]
            for connection, time, data in reader.messages(connections) if connections else ():
                yield connection.topic, connection.msgtype, time, data

        for connection in reader.connections:
            self.counts[connection.topic, connection.msgtype] += connection.msgcount
        return name, kind == "bag", read

    def _decompress(self, file: Path, plain: Path) -> Path:
        with blaming(plain), zstd.open(file) as source, plain.open("wb") as target:
            try:
                while block := source.read1():
                    target.write(block)
            except (EOFError, zstd.ZstdError) as error:
                self._warn(f"{file.name} is cut short or damaged ({error})")
        return plain

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _is_part_of_its_folder(file: Path) -> bool:
    """A recorder that crashed leaves no metadata, but still names its files after their folder."""
    return is_bag_folder(file.parent) or bool(re.match(rf"{re.escape(file.parent.name)}_\d+\.(mcap|db3)", file.name))


def _current(msgtype: str) -> str:
    return TRANSFORMS if msgtype == OLD_TRANSFORMS else msgtype
