"""Run the node through many frames, and check that it survives with flat memory.

The frames mix every way of publishing objects, and one in a hundred is malformed. It keeps to this machine.
"""

import argparse

from smartpc import DEFAULT_MODEL
from smartpc.errors import InputError

MIN_FRAMES = 100
MAX_GROWTH = 0.05
MAX_CPU_MB = 700


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--frames", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--raw", action="store_true", help="send a moving robot's depth images, so that it maps")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a shipped name or a weights file")
    parser.add_argument("--device", default="cpu", help=f"on a CPU, the default, the node may use {MAX_CPU_MB} MB")


def run(args: argparse.Namespace) -> int:
    from smartpc_tools.driver.process import keep_to_loopback

    if args.frames < MIN_FRAMES:
        raise InputError(f"--frames must be at least {MIN_FRAMES}")
    keep_to_loopback()
    from smartpc_tools.soak import soak

    figures = soak(args.frames, args.model, args.device, args.raw)
    growth = figures.late_mb / figures.early_mb - 1
    checks = {
        f"answered {figures.answered} of {args.frames} frames, {figures.malformed} of them malformed": (
            figures.answered == args.frames
        ),
        f"own memory went from {figures.early_mb:.0f} to {figures.late_mb:.0f} MB ({growth:+.1%})": growth
        <= MAX_GROWTH,
        f"peak memory {figures.peak_mb:.0f} MB, with libraries": args.device != "cpu" or figures.peak_mb <= MAX_CPU_MB,
        f"exit status {figures.exit_status} on Ctrl-C": figures.exit_status == 0,
    }
    for finding, is_good in checks.items():
        print("ok    " if is_good else "FAILED", finding)
    return 0 if all(checks.values()) else 1
