"""Ground truth as a program or a spreadsheet saves it: a CSV of classes, with stamps and object ids or boxes."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from smartpc.errors import InputError
from smartpc.io.folders import plain_name
from smartpc.io.tables import cells, delimiter_of, read_lines

COLUMNS = {
    "stamp": ("stamp", "timestamp", "time_stamp", "time", "sec", "secs"),
    "id": ("segment_id", "object_id", "objectid", "instance_id", "id", "object"),
    "class": ("class", "class_name", "true_class", "label", "category"),
    "nanosec": ("nanosec", "nsec", "nsecs"),
    **{axis: (axis, f"c{axis}", f"center_{axis}", f"centre_{axis}") for axis in "xyz"},
    **{side: (side, side[0]) for side in ("length", "width", "height")},
    "yaw": ("yaw", "heading", "yaw_rad", "yaw_deg", "yaw_degrees"),
}
OF_LABELS, OF_BOXES = ("stamp", "id", "class"), ("stamp", "class", "x", "y", "z", "length", "width", "height")
UNITS = {"ns": 0, "us": 3, "μs": 3, "ms": 6}  # of a stamp, as powers of ten of a nanosecond
NUMBER = re.compile(r"\+?\d+([.,]\d*)?(e[-+]?\d{1,2})?", re.IGNORECASE)
LAST_SECOND = 2**32  # of ROS time: a larger stamp with no unit is in nanoseconds
DATES = (1.2e9, 2.5e9)  # the seconds of the years 2008 to 2049
SPREADSHEET_ROUNDING = 20_000  # nanoseconds, lost when a stamp is cut to 15 digits


class Row(NamedTuple):
    line: int
    stamp: int  # nanoseconds
    values: dict[str, str]


class Table(NamedTuple):
    rows: list[Row]
    headings: dict[str, str]
    tolerance: int  # nanoseconds by which its stamps may have been rounded


class Box(NamedTuple):
    name: str
    center: tuple[float, ...]
    size: tuple[float, ...]
    yaw: float


@dataclass(frozen=True)
class LabelsFile:
    classes: dict[int, dict[int, str]]  # by stamp, then by object id
    tolerance: int


def read_labels(path: Path) -> LabelsFile:
    classes: dict[int, dict[int, str]] = {}
    with _blaming(path):
        table = _parse(read_lines(path), OF_LABELS)
        for line, stamp, values in table.rows:
            given, name = _number(values, "id", line), values["class"]
            if given != given.to_integral_value():
                raise InputError(f"line {line}: the id {values['id']!r} is not a whole number")
            earlier = classes.setdefault(stamp, {}).setdefault(int(given), name)
            if plain_name(earlier) != plain_name(name):
                raise InputError(
                    f"line {line}: object {int(given)} at {values['stamp']} is both {earlier!r} and {name!r}; "
                    "if a spreadsheet rounded the stamps, format that column as text"
                )
    return LabelsFile(classes, table.tolerance)


def read_boxes(path: Path) -> tuple[dict[int, list[Box]], int]:
    """By stamp, and the stamps' tolerance."""
    boxes: dict[int, list[Box]] = {}
    with _blaming(path):
        table = _parse(read_lines(path), OF_BOXES)
        in_degrees = re.search("deg|°", table.headings.get("yaw", "").casefold())
        for line, stamp, values in table.rows:
            values["yaw"] = values.get("yaw") or "0"
            *numbers, yaw = (
                float(_number(values, name, line, may_be_negative=True)) for name in (*OF_BOXES[2:], "yaw")
            )
            if min(numbers[3:]) <= 0:
                raise InputError(f"line {line}: a box's length, width and height must be positive")
            if abs(yaw) > 7 and not in_degrees:
                raise InputError(f"line {line}: the yaw {yaw:g} is not in radians; head its column yaw_deg")
            yaw = math.radians(yaw) if in_degrees else yaw
            boxes.setdefault(stamp, []).append(Box(values["class"], tuple(numbers[:3]), tuple(numbers[3:]), yaw))
    return boxes, table.tolerance


def read_names(path: Path) -> list[str]:
    """A class name a line. A blank line keeps its number."""
    with _blaming(path):
        if not (names := dict(read_lines(path))):
            raise InputError("it holds no class names")
    return [names.get(number, "").strip() for number in range(1, max(names) + 1)]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _parse(lines: list[tuple[int, str]], needed: tuple[str, ...]) -> Table:
    lines, delimiter, columns, heading = _find_table(lines, needed)
    unit = re.findall(r"[^\W_]+", heading[columns["stamp"]].casefold())[-1]
    rows = []
    for number, line in lines:
        row = cells(line, delimiter)
        # A leading apostrophe is a spreadsheet's mark for text.
        values = {name: row[i].removeprefix("'") if i < len(row) else "" for name, i in columns.items()}
        if line.startswith("#") or _columns(row, needed) or not values["class"]:
            continue  # a comment, the header again, or an object that isn't labelled yet
        if any(row[len(heading) :]):
            raise InputError(f"line {number} has more values than the table has columns")
        stamp = _number(values, "stamp", number)
        if "nanosec" in values:
            stamp += _number(values, "nanosec", number).scaleb(-9)
        rows.append((number, stamp, values))
    if not rows:
        raise InputError(f"it has no rows of {', '.join(needed)}")

    exponent = UNITS[unit] if unit in UNITS else _guess_exponent([stamp for _, stamp, _ in rows])
    step = 10 ** (min(int(stamp.as_tuple().exponent) for _, stamp, _ in rows) + exponent)
    return Table(
        [Row(number, int(stamp.scaleb(exponent)), values) for number, stamp, values in rows],
        {name: heading[i] for name, i in columns.items()},
        max(SPREADSHEET_ROUNDING, int(step) if step <= 10**6 else 0),
    )


def _guess_exponent(stamps: list[Decimal]) -> int:
    """Seconds or nanoseconds. Dates in a unit between them look like the nanoseconds of a clock that started lately."""
    is_simulated = all(stamp < 10**13 and stamp % 10**6 == 0 for stamp in stamps)  # in steps of a millisecond
    for unit in ("ms", "us"):
        if not is_simulated and all(DATES[0] < stamp.scaleb(UNITS[unit] - 9) < DATES[1] for stamp in stamps):
            raise InputError(
                f"the stamp {stamps[0]} may be in {unit} or in ns; head its column stamp_{unit} or stamp_ns"
            )
    return 0 if max(stamps) > LAST_SECOND else 9


def _find_table(
    lines: list[tuple[int, str]], needed: tuple[str, ...]
) -> tuple[list[tuple[int, str]], str, dict[str, int], list[str]]:
    """Its rows, its delimiter, where each column is, and its header. Titles above it are passed over."""
    for index, (number, line) in enumerate(lines):
        delimiter = delimiter_of(line)
        row = cells(line.lstrip("#"), delimiter)
        if columns := _columns(row, needed):
            return lines[index + 1 :], delimiter, columns, row
        if needed == OF_LABELS and len(row) >= 3 and NUMBER.fullmatch(row[0]) and not line.startswith("#"):
            if any(row[3:]):
                raise InputError(f"line {number} has over three columns, and no header names stamp, id and class")
            return lines[index:], delimiter, {"stamp": 0, "id": 1, "class": 2}, ["stamp", "id", "class"]
    raise InputError(f"it has no columns headed {', '.join(needed)}")


def _columns(row: list[str], needed: tuple[str, ...]) -> dict[str, int]:
    if any(cell[:1].isdigit() for cell in row):
        return {}
    names = [plain_name(re.sub(r"(?i)[(\[].*|[ _][num]?s$", "", cell)) for cell in row]
    found = {column: [names.index(name) for name in known if name in names] for column, known in COLUMNS.items()}
    columns = {column: places[0] for column, places in found.items() if places}
    return columns if set(needed) <= set(columns) else {}


def _number(values: dict[str, str], name: str, line: int, may_be_negative: bool = False) -> Decimal:
    text = values[name].replace("\N{MINUS SIGN}", "-")
    if not NUMBER.fullmatch(text.removeprefix("-" * may_be_negative)):
        raise InputError(f"line {line}: the {name} {values[name]!r} is not a plain number")
    return Decimal(text.replace(",", "."))
