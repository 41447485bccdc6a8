"""Converts the SMART-PC authors' checkpoints, without running any code that they hold."""

import pickle
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from smartpc.errors import InputError
from smartpc.model import Model, ModelInfo
from smartpc.network.config import PRESETS
from smartpc.network.smartpc import SmartPC
from smartpc.preprocess import Preprocessing
from smartpc.runtime import choose_device
from smartpc_pretrain.datasets import load_dataset
from smartpc_pretrain.datasets.class_names import BY_COUNT, SCANOBJECTNN
from smartpc_pretrain.training.calibration import measure_class_statistics

# From our names to theirs, applied in order.
RENAMES = (
    (r"^embedding\.lift\.", "MAE_encoder.encoder.first_conv.0."),
    (r"^embedding\.lift_norm\.", "MAE_encoder.encoder.first_conv.1."),
    (r"^embedding\.point\.", "MAE_encoder.encoder.first_conv.3."),
    (r"^embedding\.mix\.", "MAE_encoder.encoder.second_conv.0."),
    (r"^embedding\.mix_norm\.", "MAE_encoder.encoder.second_conv.1."),
    (r"^embedding\.token\.", "MAE_encoder.encoder.second_conv.3."),
    (r"^class_token", "MAE_encoder.cls_token"),
    (r"^class_position", "MAE_encoder.cls_pos"),
    (r"^encoder\.position\.", "MAE_encoder.pos_embed."),
    (r"^encoder\.blocks\.", "MAE_encoder.blocks.blocks."),
    (r"^encoder\.", "MAE_encoder."),
    (r"^decoder\.position\.", "decoder_pos_embed."),
    (r"^decoder\.", "MAE_decoder."),
    (r"\.attention_norm\.", ".norm1."),
    (r"\.mlp_norm\.", ".norm2."),
    (r"\.qkv\.", ".attn.qkv."),
    (r"\.projection\.", ".attn.proj."),
    (r"\.expand\.", ".mlp.fc1."),
    (r"\.contract\.", ".mlp.fc2."),
    (r"^class_head\.7\.", "class_head.8."),
    (r"^class_head\.4\.", "class_head.5."),
    (r"^class_head\.3\.", "class_head.4."),
    (r"^class_head\.0\.", "class_head.1."),
    (r"^features\.", "class_head.0."),
)
SPHERE_HEADS = {"increase_dim.0": 3, "increase_dim_2.0": 1}  # centre and radius, which are one layer here
LAST_LAYER = "class_head.8.weight"
UNUSED = {"mask_token"}
OBJECTS_PER_CLASS = 50  # enough for a mean; the paper's network is slow on a CPU


def import_checkpoint(path: Path, classes: Sequence[str] = (), patches: int | None = None) -> Model:
    """Without `classes` and `patches`, the number of outputs says which of the paper's data sets it is for."""
    theirs = _read_tensors(path)
    if LAST_LAYER not in theirs or theirs[LAST_LAYER].ndim != 2:
        raise InputError(f"{path} is not a SMART-PC checkpoint: it has no {LAST_LAYER}, but {_some(list(theirs))}")
    classes = _class_names(path, len(theirs[LAST_LAYER]), tuple(classes))
    if patches is None:
        patches = 128 if len(classes) == len(SCANOBJECTNN) else 64
    preprocessing = Preprocessing()
    if not 1 <= patches <= preprocessing.points:
        raise InputError(f"the patch count must be from 1 to {preprocessing.points}, not {patches}")

    network = SmartPC(replace(PRESETS["paper"], patches=patches), len(classes))
    source_statistics = dict(network.named_buffers(recurse=False))  # for `stream`; their files have none
    ours = {name: tensor for name, tensor in network.state_dict().items() if name not in source_statistics}
    parts = {part: view for name, tensor in ours.items() for part, view in _their_parts(name, tensor).items()}
    _check_fit(path, theirs, parts)
    for name, view in parts.items():
        view.copy_(theirs[name].reshape(view.shape))
    return Model(network.eval(), ModelInfo(classes, preprocessing, training={"imported_from": path.name}))


def add_class_statistics(model: Model, data: Path) -> None:
    """Measures what `stream` needs, on the training split of the data that the model was trained on."""
    dataset = load_dataset(data, "train")
    if dataset.classes != model.info.classes:
        raise InputError(f"{data} has the classes {_some(list(dataset.classes))}, not the checkpoint's, in its order")
    rng = np.random.default_rng(0)
    by_class = [rng.permutation(np.flatnonzero(dataset.labels == label)) for label in range(len(dataset.classes))]
    model.network.to(choose_device("auto"))
    measure_class_statistics(model, dataset.subset(np.concatenate([rows[:OBJECTS_PER_CLASS] for rows in by_class])))
    model.network.cpu()


def _read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        with torch.serialization.safe_globals(_numpy_scalars()):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError) as error:
        if wanted := re.search(r"GLOBAL (\S+)", str(error)):
            raise InputError(f"{path} would run pickled code ({wanted[1]}), so it was not loaded") from error
        raise InputError(f"{path} is damaged, or is not a PyTorch checkpoint") from error
    state = saved.get("base_model", saved) if isinstance(saved, dict) else None
    if not (isinstance(state, dict) and state and all(isinstance(value, Tensor) for value in state.values())):
        found = _some(list(map(str, saved))) if isinstance(saved, dict) else f"a {type(saved).__name__}"
        raise InputError(f"{path} is not a SMART-PC checkpoint: it has no weights under base_model, but {found}")
    return {str(name).removeprefix("module.").replace(".custom_last_layer_name", ""): t for name, t in state.items()}


def _numpy_scalars() -> list[Any]:
    """Their metrics are numpy numbers, pickled under numpy 1's or numpy 2's name."""
    scalar = np.float32(0).__reduce__()[0]
    names = [(scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")]
    return [*names, np.dtype, *(type(np.dtype(code)) for code in "efdilq")]


def _class_names(path: Path, outputs: int, given: tuple[str, ...]) -> tuple[str, ...]:
    classes = given or BY_COUNT.get(outputs, ())
    if not classes:
        raise InputError(f"{path} has {outputs} classes, like none of the paper's data sets: name them with --classes")
    if len(set(classes)) != outputs or len(classes) != outputs:
        raise InputError(f"{path} has {outputs} classes, but {len(set(classes))} different names were given")
    return classes


def _their_parts(name: str, tensor: Tensor) -> dict[str, Tensor]:
    """The parts of one of our tensors, as views, by their names for them."""
    if name.startswith("sphere_head."):
        names = [name.replace("sphere_head", head) for head in SPHERE_HEADS]
        return dict(zip(names, tensor.split(list(SPHERE_HEADS.values())), strict=True))
    for pattern, replacement in RENAMES:
        name = re.sub(pattern, replacement, name)
    return {name: tensor}


def _check_fit(path: Path, theirs: dict[str, Tensor], needed: dict[str, Tensor]) -> None:
    shared = [name for name in needed if name in theirs]
    faults = {
        "it lacks": [name for name in needed if name not in theirs],
        "it also has": [name for name in theirs if name not in needed and name not in UNUSED],
        "shapes differ for": [
            f"{name} ({list(theirs[name].shape)}, not {list(needed[name].shape)})"
            for name in shared
            if theirs[name].shape not in (needed[name].shape, (*needed[name].shape, 1))  # convolutions of width 1
        ],
        "NaN or infinite values are in": [name for name in shared if not theirs[name].isfinite().all()],
    }
    if found := [f"{fault} {_some(names)}" for fault, names in faults.items() if names]:
        raise InputError(f"{path} doesn't fit the SMART-PC network: {'; '.join(found)}")


def _some(names: list[str]) -> str:
    return (", ".join(names[:3]) or "nothing") + f" and {len(names) - 3} more" * (len(names) > 3)
