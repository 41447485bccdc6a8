"""Drive a simulated robot through a room, and save a picture of the node's map.

The robot's raw depth images and poses reach the node over DDS, without leaving this machine.
Labels come from the model, right or wrong.
"""

import argparse
from pathlib import Path

from smartpc import DEFAULT_MODEL
from smartpc.arguments import count
from smartpc.errors import InputError
from smartpc.pictures import picture_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", default=DEFAULT_MODEL, help="a shipped model's name, or a weights file (default: %(default)s)")
    add("--device", default="auto", help="auto, cpu or cuda")
    add("--seconds", type=count, default=8, help="how long the drive takes (default: %(default)s)")
    add("--seed", type=count, default=1, help="another one gives other noise, and moves the furniture a little")
    add("--picture", type=Path, default=Path("demo.png"), metavar="FILE", help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    from smartpc_tools.driver.process import keep_to_loopback

    if not args.picture.parent.is_dir():
        raise InputError("--picture must be in a folder that exists")
    picture_output(args.picture, overwrite=True)  # refuses now what would otherwise fail after the run
    keep_to_loopback()  # before rclpy is imported; also says so if there is none

    from smartpc_tools.demo.show import show

    show(args.model, args.device, args.seconds, args.seed, args.picture)
    return 0
