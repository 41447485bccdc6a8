"""Run a bag through the node's pipeline, and score it. Needs no ROS."""

import argparse
from pathlib import Path

from smartpc.arguments import add_up, names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a ROS 2 bag's folder, or a .mcap, .db3 or ROS 1 .bag file")
    parser.add_argument("--topic", help="clouds, depth images or Livox scans (default: the only such topic)")
    parser.add_argument("--camera-info-topic", metavar="TOPIC", help="a depth image's (default: the one beside it)")
    parser.add_argument("--mask-topic", metavar="TOPIC", help="instance masks or 2D boxes that outline the objects")
    parser.add_argument(
        "--segment",
        nargs="?",
        const="auto",
        choices=("auto", "depth_camera", "lidar"),
        help="the topic is a raw sensor's: find its objects first",
    )

    node = parser.add_argument_group("the node's parameters")
    node.add_argument("--params", type=Path, metavar="YAML", help="its parameter file; the options below override it")
    node.add_argument("--model", help="a shipped model's name, or a weights file")
    node.add_argument(
        "--adaptation",
        metavar="MODE,...",
        help="modes to run side by side, such as none,stream:memory=1000,strength=1; the first makes the outputs "
        "(default: the node's, and none when scoring)",
    )
    add_up(node, "from the bag's tf")
    node.add_argument("--fixed-frame", metavar="FRAME", help="a tf frame whose z is up (default: odom, else base_link)")
    node.add_argument("--id-field", metavar="FIELD", help="the field that tells objects apart, or none")
    node.add_argument("--classes", type=names, metavar="NAME,...", help="answer with these classes only")
    node.add_argument("--threshold", type=float, help="a lower score is unknown")
    node.add_argument("--smoothing", type=float, help="weight of an object's past scores; 0 turns smoothing off")
    node.add_argument("--device", help="auto, cpu or cuda")
    node.add_argument("--threads", type=int, help="CPU threads for inference")

    scoring = parser.add_argument_group("scoring")
    truth = scoring.add_mutually_exclusive_group()
    truth.add_argument("--labels", type=Path, metavar="CSV", help="ground truth: rows of stamp, object id, class")
    truth.add_argument("--boxes", type=Path, metavar="CSV", help="ground truth: rows of stamp, class and a 3D box")
    truth.add_argument("--class-field", metavar="FIELD", help="ground truth: a class number for each point")
    scoring.add_argument("--instance-field", metavar="FIELD", help="with that, each point's true object")
    scoring.add_argument(
        "--class-names", type=Path, metavar="FILE", help="a name a line for that field, from 0 (default: the model's)"
    )
    scoring.add_argument("--min-accuracy", type=float, metavar="SHARE", help="exit with 1 under this, from 0 to 1")

    outputs = parser.add_argument_group("outputs")
    outputs.add_argument("--json", action="store_true", help="print one ~/labels record a line")
    outputs.add_argument("--map", type=Path, metavar="FILE", help="write the map as it stands at the end, as JSON")
    outputs.add_argument("--report", type=Path, metavar="DIR", help="write DIR/index.html")
    outputs.add_argument("--out", type=Path, metavar="BAG", help="write the clouds with labels and markers, as MCAP")
    outputs.add_argument("--save-objects", type=Path, metavar="DIR", help="write the objects in a folder per class")
    outputs.add_argument(
        "--overwrite", action="store_true", help="replace an earlier run's map, report and bag, if unchanged"
    )


def run(args: argparse.Namespace) -> int:
    from smartpc_tools.replay.session import replay

    return replay(args)
