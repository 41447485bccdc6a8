"""The adaptation modes and their settings. Checking a mode needs no torch, so each imports its adapter on starting."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from smartpc.adaptation.views import AUGMENTATIONS, DEFORMATIONS, Augmentation
from smartpc.errors import InputError
from smartpc.parameters import KIND_NAMES

if TYPE_CHECKING:
    from smartpc.adaptation.base import Adapter
    from smartpc.model import Model
    from smartpc.runtime import Runtime


def setting(default: float | None, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Mode:
    """By itself this is `none`. The other modes add their settings as fields."""

    recall = 0.0  # the share of an object's votes that comes from the map's entry for it
    lookalikes = 0.0  # the most weight that similar objects have, where the object's own votes have 1

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if (names := each.metadata.get("choices")) and not callable(value) and value not in names:
                raise InputError(f"{each.name} '{value}' is not one of {', '.join(names)}")
            if "range" in each.metadata and value is not None:
                low, high = each.metadata["range"]
                if not low <= value <= high or value == math.inf:
                    wanted = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                    raise InputError(f"adaptation setting {each.name} must be {wanted}, not {value}")

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        """`model` is on the CPU, in evaluation mode, and is left as it is."""
        from smartpc.adaptation.head import Head, HeadAdapter

        return HeadAdapter(Head(model, runtime), model, runtime)


@dataclass(frozen=True, kw_only=True)
class Stream(Mode):
    strength: float = setting(2.3, 0, 3)  # multiplies the estimated shift
    memory: float = setting(200.0, 1)  # after this many new objects, old ones count for 1/e
    recall: float = setting(0.6, 0, 1)
    lookalikes: float = setting(2.0, 0, 10)

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.head import HeadAdapter
        from smartpc.adaptation.stream import StreamHead

        return HeadAdapter(StreamHead(self, model, runtime), model, runtime)


@dataclass(frozen=True, kw_only=True)
class Views(Mode):
    """Settings of the modes that learn from copies of each object."""

    batch_size: int = setting(1, 1)  # objects that adapt together; a larger frame is taken in turns
    seed: int = setting(0, 0)
    views: int = setting(48, 2)
    augmentation: str | Augmentation = field(default="rotation", metadata={"choices": AUGMENTATIONS})
    dropout: bool = True  # and drop-path, which the authors leave on while adapting


@dataclass(frozen=True, kw_only=True)
class BatchNormUpdate(Views):
    """SMART-PC-Online without backpropagation."""

    momentum: float = setting(0.1, 0, 1)

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.batch_norm import BatchNormAdapter

        return BatchNormAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class Dua(BatchNormUpdate):
    """Mirza et al., 2022, with the SMART-PC authors' settings. The original augments, and decays by 0.94."""

    augmentation: str | Augmentation = field(default="none", metadata={"choices": AUGMENTATIONS})
    decay: float = setting(1.0, 0, 1)  # of the momentum, each step


@dataclass(frozen=True, kw_only=True)
class Online(Views):
    """SMART-PC-Online."""

    steps: int = setting(1, 1)
    learning_rate: float | None = setting(None, 0, 1)  # the paper's: 5e-5 for ModelNet40, otherwise 1e-4
    weight_decay: float = setting(0.05, 0)
    sampling: float = setting(1.0, 0)  # these three weigh the skeletal loss's terms
    point_to_sphere: float = setting(0.3, 0)
    radius: float = setting(0.4, 0)

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.skeletal import SkeletalAdapter

        if not model.config.has_spheres:
            raise InputError(
                f"{type(self).__name__.lower()} learns from a skeleton, and this backbone makes no spheres"
            )
        return SkeletalAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class Standard(Online):
    """SMART-PC-Standard."""

    steps: int = setting(20, 1)


@dataclass(frozen=True, kw_only=True)
class Window(Mode):
    """Settings of the modes that learn from a batch of objects."""

    batch_size: int = setting(128, 2)  # the window of latest objects that serves as the batch
    stride: int = setting(32, 1)  # new objects between updates


@dataclass(frozen=True, kw_only=True)
class Tent(Window):
    """Wang et al., 2021."""

    seed: int = setting(0, 0)
    steps: int = setting(1, 1)
    learning_rate: float = setting(1e-3, 0, 1)
    layer_norm: bool = True  # LayerNorm learns as well as BatchNorm

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.tent import TentAdapter

        return TentAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class Svwa(Tent):
    """Sampling variation with weight averaging (Bahri et al., 2025)."""

    variations: int = setting(6, 1)
    resample: bool = True
    points: int = setting(512, 10)
    augmentation: str = field(default="none", metadata={"choices": AUGMENTATIONS | DEFORMATIONS})
    sequential: bool = False  # each variation starts where the last ended, rather than all from the same weights

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.svwa import SvwaAdapter

        return SvwaAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class PseudoLabels(Tent):
    """Lee, 2013."""

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.pseudo_labels import PseudoLabelAdapter

        return PseudoLabelAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class Shot(Tent):
    """Liang et al., 2020."""

    entropy: float = setting(1.0, 0)  # these two weigh the loss's terms, against the one for variety
    pseudo_labels: float = setting(0.3, 0)

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.shot import ShotAdapter

        return ShotAdapter(self, model, runtime)


@dataclass(frozen=True, kw_only=True)
class T3a(Mode):
    """Iwasawa and Matsuo, 2021."""

    supports: int = setting(100, 1)  # kept for each class

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.head import HeadAdapter
        from smartpc.adaptation.published.t3a import T3aHead

        return HeadAdapter(T3aHead(self, model, runtime), model, runtime)


@dataclass(frozen=True, kw_only=True)
class Bftt3d(Window):
    """Wang et al., 2024."""

    sharpness: float = setting(205.0, 0)
    dimensions: int = setting(200, 1, 576)  # of the subspace

    def start(self, model: Model, runtime: Runtime) -> Adapter:
        from smartpc.adaptation.published.bftt3d import Bftt3dAdapter

        return Bftt3dAdapter(self, model, runtime)


MODES: dict[str, type[Mode]] = {
    "none": Mode,
    "stream": Stream,
    "bn": BatchNormUpdate,
    "online": Online,
    "standard": Standard,
    "dua": Dua,
    "tent": Tent,
    "svwa": Svwa,
    "pl": PseudoLabels,
    "shot": Shot,
    "t3a": T3a,
    "bftt3d": Bftt3d,
}


def parse_mode(text: str) -> Mode:
    """From a name, which settings may follow: "bn", or "bn:views=24,augmentation=flip"."""
    name, _, listed = text.partition(":")
    if name not in MODES:
        raise InputError(f"`adaptation` must be one of {', '.join(MODES)}, not {name!r}")
    defaults = {each.name: each.default for each in fields(MODES[name])}
    settings = {}
    for each in filter(None, listed.split(",")):
        key, _, value = (part.strip() for part in each.partition("="))
        if key not in defaults:
            raise InputError(f"adaptation '{name}' has no setting '{key}'; it has {', '.join(defaults) or 'none'}")
        settings[key] = _parse_value(key, value, float if defaults[key] is None else type(defaults[key]))
    return MODES[name](**settings)


def _parse_value(key: str, text: str, kind: type) -> Any:
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"adaptation setting {key} must be {KIND_NAMES[kind]}, not '{text}'") from None
