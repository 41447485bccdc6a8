"""A replay's summary as one self-contained HTML page."""

import base64
import json
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from smartpc.drawing import COLOURS, draw_object
from smartpc.drawing_from_above import caption, colours_of, draw_map, finish_plan
from smartpc.mapping.storage import Snapshot
from smartpc.outputs import Output
from smartpc.preprocess import upright_rotation
from smartpc_tools.replay.outputs.report_page import PAGE
from smartpc_tools.replay.scoring.scorecard import Example, Scorecard
from smartpc_tools.replay.scoring.summary import Summary
from smartpc_tools.replay.scoring.tallies import Timeline
from smartpc_tools.replay.scoring.truth import seconds_text
from smartpc_tools.replay.scoring.worst_frames import MISSED, RIGHT, WRONG, JudgedFrame

PICTURED = 60  # of the map's objects; the rest are only listed
DRAWN_POINTS = 20_000
VERDICT_COLOURS = {RIGHT: COLOURS[2], WRONG: COLOURS[3], MISSED: COLOURS[1]}


def write_report(
    out: Output,
    summary: Summary,
    snapshot: Snapshot,
    facts: Mapping[str, str],
    notes: Sequence[str],
    warnings: Sequence[str],
) -> None:
    first = summary.first
    charts = {
        "Latency over time": _chart({m: c.latency_over_time for m, c in summary.cards.items()}, 1e3, "ms a message")
    }
    if first.confusion:
        accuracy = _chart(
            {m: c.accuracy_over_time for m, c in summary.cards.items()}, 100, "% right, of those found", top=102
        )
        charts = {"Accuracy over time": accuracy, **charts}
    galleries = {"Wrong, most confident first": first.wrong, "Least certain": first.least_certain}
    overview, *by_class = summary.tables()
    page = jinja2.Template(PAGE, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        facts=facts,
        map=_map(snapshot) if snapshot.entries else None,
        worst_frames=[_frame(frame) for frame in summary.worst_frames.items()],
        headline=summary.headline(),
        notes=notes,
        warnings=warnings,
        overview=overview,
        by_class=by_class,
        mode=next(iter(summary.cards)),
        charts=charts,
        confusion=_confusion(first),
        galleries={title: [_tile(example) for example in kept.items()] for title, kept in galleries.items()},
    )
    out.write_sealed(page.encode(errors="replace"))


def _map(snapshot: Snapshot) -> dict[str, Any]:
    objects, figure = json.loads(snapshot.text())["objects"], Figure(figsize=(9, 5.5), layout="constrained")
    colours = colours_of([each["label"] for each in objects])
    draw_map(figure.subplots(), objects, colours)
    for each, entry in zip(objects[:PICTURED], snapshot.entries, strict=False):
        each["picture"] = _scan_and_skeleton(
            entry.cloud - entry.shape.center, entry.shape.spheres, None, colours[entry.label]
        )
    return {"frame_id": snapshot.frame_id, "picture": _data_uri(figure), "objects": objects}


def _frame(frame: JudgedFrame) -> dict[str, Any]:
    figure, upright = Figure(figsize=(5.6, 4.6), layout="constrained"), upright_rotation(frame.result.up)
    axes = figure.subplots()
    for verdict, text, rows in frame.marks:
        x, y, _ = upright @ frame.points(rows[:: 1 + len(rows) // 500]).T
        axes.scatter(x, y, s=2, c=VERDICT_COLOURS[verdict], linewidths=0, zorder=2)
        caption(axes, x.mean(), y.max(), text, VERDICT_COLOURS[verdict])
    axes.margins(0.25)
    finish_plan(axes)
    scene = frame.points()
    x, y, _ = upright @ scene[:: 1 + len(scene) // DRAWN_POINTS].T
    axes.plot(x, y, ",", color="#b9bec6", zorder=1, scalex=False, scaley=False)
    return {"picture": _data_uri(figure), "errors": frame.errors, "stamp": seconds_text(frame.result.stamp)}


def _confusion(card: Scorecard) -> dict[str, Any] | None:
    support = card.support()
    guesses = [*support, *sorted({guess for _, guess in card.confusion} - set(support))]
    rows = {
        truth: [(card.confusion[truth, guess], card.confusion[truth, guess] / total) for guess in guesses]
        for truth, total in support.items()
    }
    return {"guesses": guesses, "rows": rows} if rows else None


def _chart(timelines: Mapping[str, Timeline], scale: float, unit: str, top: float | None = None) -> str:
    figure = Figure(figsize=(5.6, 2.8), layout="constrained")
    axes = figure.subplots()
    for number, (mode, timeline) in enumerate(timelines.items()):
        times, values = timeline.means()
        style, width = (".--", 1.1) if number else ("o-", 2.2)  # both show where two modes agree
        axes.plot(times, values * scale, style, label=mode, color=COLOURS[number], linewidth=width, markersize=4)
    axes.set(xlabel="seconds into the bag", ylabel=unit, ylim=(0, top or axes.get_ylim()[1] * 1.1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=4, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return _data_uri(figure)


def _tile(example: Example) -> dict[str, Any]:
    colour = COLOURS[0] if example.truth in (None, example.guess) else COLOURS[3]
    picture = _scan_and_skeleton(example.detection.points, example.detection.prediction.spheres, example.up, colour)
    return {"picture": picture, "example": example, "stamp": seconds_text(example.stamp)}


def _scan_and_skeleton(points: np.ndarray, spheres: np.ndarray, up: np.ndarray | None, colour: str) -> str:
    figure = Figure(figsize=(3.4, 1.7))
    draw_object(figure.add_axes((0, 0, 0.5, 1)), points, up=up)
    draw_object(figure.add_axes((0.5, 0, 0.5, 1)), points, spheres, up, colour)
    return _data_uri(figure)


def _data_uri(figure: Figure) -> str:
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=140, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
