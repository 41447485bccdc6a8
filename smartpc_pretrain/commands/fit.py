"""Train or fine-tune a model from a recipe.

Run it again after an interruption and it resumes. It also runs under torchrun.
"""

import argparse
import os
from pathlib import Path
from typing import Any

from smartpc.arguments import AXES, add_up
from smartpc_pretrain.training.arguments import add_training_arguments, worker_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the weights file to write")
    add_up(parser, "z; for a folder per class")
    parser.add_argument("--y-up", dest="up", action="store_const", const=AXES["y"], help="the same as --up y")
    parser.add_argument("--keep-classes", action="store_true", help="keep those of the model that it starts from")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it is a SMART-PC model")


def run(args: argparse.Namespace) -> int:
    import torch

    from smartpc.outputs import Output
    from smartpc.runtime import choose_device
    from smartpc.weights import find_model, is_model_file, save_model
    from smartpc_pretrain.training.checkpoint import metrics_log
    from smartpc_pretrain.training.data import SCENES, remove_scenes, training_data
    from smartpc_pretrain.training.fit import CHECKPOINT, fit, process_rank
    from smartpc_pretrain.training.keeping import fit_keeping_classes
    from smartpc_pretrain.training.recipe import load_recipe

    recipe, device = load_recipe(args.recipe, args.set), choose_device(args.device)
    out = Output(args.out, args.overwrite, [recipe.start_from and find_model(recipe.start_from)], is_model_file)
    folder = args.out.with_name(f"{args.out.name}.run")
    metrics_log(folder)  # refuses now what would otherwise end the run at its first report
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", device.index or 0)))
        device = torch.device("cuda", torch.cuda.current_device())
    if "WORLD_SIZE" in os.environ:
        torch.distributed.init_process_group("nccl" if on_gpu else "gloo")
    workers = worker_count(args, on_gpu, int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    dataset = training_data(args.data, recipe, folder / SCENES, args.up, workers)
    model = fit_keeping_classes(recipe, dataset) if args.keep_classes else fit(recipe, dataset, folder, device, workers)
    if process_rank() == 0:
        out.check()  # another run may have finished first
        save_model(model, args.out)
        if not args.keep_classes:
            (folder / CHECKPOINT).unlink()
        remove_scenes(folder / SCENES)
        _print_results(model.info.training)
        print(f"Wrote {args.out}" + f"; the metrics log is in {folder}" * (not args.keep_classes))
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
    return 0


def _print_results(training: dict[str, Any]) -> None:
    if "validation_by_class" not in training:
        print("No objects were held out, so there is no accuracy to report.")
        return
    rows = training["validation_by_class"] | {
        "(all)": {"objects": training["held_out"], "accuracy": training["validation_accuracy"]}
    }
    width = max(map(len, rows))
    print(f"{'class':{width}}  held out  accuracy")
    for name, row in rows.items():
        print(f"{name:{width}}  {row['objects']:8}  {row['accuracy']:8.1%}")
