"""Measure latency, throughput and memory on this machine."""

import argparse
from pathlib import Path

from smartpc import DEFAULT_MODEL

PARTS = ("classifier", "paper", "segment", "map", "node", "replay")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--yardstick",
        type=Path,
        metavar="FILE",
        help="a Python file to run as the baseline; it defines seconds_per_object(views, device, repeats)",
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="these parts (default: all)")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a shipped name or a weights file")
    parser.add_argument("--device", default="auto", help="for the classifier and paper parts: auto, cpu or cuda")
    parser.add_argument("--seconds", type=float, default=2.0, help="for each row")


def run(args: argparse.Namespace) -> int:
    from smartpc_tools.bench.suite import Suite

    suite = Suite(args.model, args.device, args.seconds, args.yardstick)
    for part in args.only:
        print(f"\n{getattr(suite, part)()}", flush=True)
    return 0
