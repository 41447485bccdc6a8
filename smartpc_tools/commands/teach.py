"""Add classes to a model from a folder per class of views, in seconds and without training."""

import argparse
from pathlib import Path

from smartpc import DEFAULT_MODEL
from smartpc.arguments import add_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="a folder for each class, with about ten clouds or a mesh in it")
    add("--out", type=Path, required=True, metavar="FILE", help="the weights file to write")
    add("--model", default=DEFAULT_MODEL, help="a shipped model's name, or a weights file (default: %(default)s)")
    add_up(parser, "z")
    add("--device", default="auto", help="auto, cpu or cuda")
    add("--overwrite", action="store_true", help="replace FILE if it is a SMART-PC model")


def run(args: argparse.Namespace) -> int:
    from smartpc_tools.teach import teach_folder

    teach_folder(args.folder, args.model, args.out, args.up, args.device, args.overwrite)
    return 0
