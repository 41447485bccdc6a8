"""The options that the training commands share."""

import argparse
from pathlib import Path


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", help="a YAML file, or a shipped recipe's name, such as finetune")
    parser.add_argument(
        "--data", type=Path, required=True, metavar="DIR", help="a folder per class, or a known data set"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting, such as network.width=64"
    )
    parser.add_argument("--device", default="auto", help="auto, cpu or cuda")
    parser.add_argument(
        "--workers", type=int, help="processes that simulate and augment (default: none on a CPU, many on a GPU)"
    )


def worker_count(args: argparse.Namespace, on_gpu: bool, processes: int = 1) -> int:
    from smartpc.runtime import available_cores

    if args.workers is not None:
        return args.workers
    return available_cores() // processes - 1 if on_gpu and available_cores() > processes else 0
