"""What `smartpc classify` does. Each file is a frame by itself: no file changes the answer for another."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from smartpc.errors import InputError
from smartpc.frame import Frame
from smartpc.io.files import read_cloud
from smartpc.pipeline import Pipeline
from smartpc.result import Detection, Result
from smartpc.settings import NO_SEGMENTER, Settings
from smartpc.terminal import format_table, printable
from smartpc_tools.classify.picture import check_picture, draw_picture
from smartpc_tools.classify.up_axis import doubt_z_up

MAX_DRAWN = 60
RUNNERS_UP = 3


def classify_files(args: Namespace) -> int:
    if args.picture:
        check_picture(args)
    settings = Settings(
        model=args.model or "",
        segmenter=args.segment or NO_SEGMENTER,
        mapping=False,
        adaptation="none",
        device=args.device,
        up=args.up or (),
        id_field=args.id_field,
        classes=args.classes or (),
        threshold=Settings.threshold if args.threshold is None else args.threshold,
    )
    pipeline = Pipeline(settings)
    rows, status = [["file", "id", "label", "score", "points", "size"]], 0
    drawn: list[tuple[str, Detection, np.ndarray | None]] = []
    for name in args.files:
        try:
            result = _classify(name, pipeline, args)
        except InputError as error:
            print(f"smartpc: {printable(str(error))}", file=sys.stderr)
            status = 1
            continue
        for problem in result.problems or ([] if result.detections else ["it holds no object"]):
            print(printable(f"warning: {name}: {problem}"), file=sys.stderr)
        if args.json:
            objects = [_record(detection, pipeline.classifier.classes) for detection in result.detections]
            print(json.dumps({"file": name, "objects": objects}))
        rows += [_row(name, detection) for detection in result.detections]
        drawn += [(name, detection, result.up) for detection in result.detections][: MAX_DRAWN - len(drawn)]

    if len(rows) > 1 and not args.json:
        print(format_table(rows, left_columns=3))
    if args.picture and drawn:
        draw_picture(args, drawn)
        if len(drawn) < len(rows) - 1:
            print(f"warning: the picture shows the first {len(drawn)} of {len(rows) - 1} objects", file=sys.stderr)
    return status


def _classify(name: str, pipeline: Pipeline, args: Namespace) -> Result:
    file, is_camera = read_cloud(name, is_scene=bool(args.segment)), args.segment == "depth_camera"
    pipeline.reset()
    try:
        result = pipeline(Frame(file.cloud, frame_id="optical" if is_camera else "", up=file.up))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if result.up is None:
        raise InputError(f"{name}: no table or floor was found to tell which way is up; pass --up")
    if args.up or args.segment or file.up is not None or result.problems:
        return result
    return replace(result, problems=doubt_z_up(pipeline.classifier, result.detections))


def _record(detection: Detection, classes: list[str]) -> dict[str, Any]:
    prediction = detection.prediction
    best: Any = [] if prediction.problem else prediction.scores.argsort()[::-1][:RUNNERS_UP]
    return {
        "id": detection.segment_id or 0,
        "label": prediction.label,
        "score": round(prediction.score, 4),
        "best": {classes[i]: round(float(prediction.scores[i]), 4) for i in best},
        "points": len(detection.points),
        "center": prediction.center.astype(float).round(4).tolist(),
        "size": prediction.size.astype(float).round(4).tolist(),
        "spheres": prediction.spheres.astype(float).round(6).tolist(),
        "problem": prediction.problem,
    }


def _row(name: str, detection: Detection) -> list[str]:
    prediction = detection.prediction
    size = " x ".join(f"{side:.2f}" for side in prediction.size)
    return [
        name,
        str(detection.segment_id or 0),
        prediction.label,
        f"{prediction.score:.2f}",
        str(len(detection.points)),
        size,
    ]
