"""The modes that leave the backbone alone: an engine makes features, and a head turns them into logits."""

from collections.abc import Sequence

import numpy as np

from smartpc.engines import backbone_engine, grouping_engine, head_engine
from smartpc.model import Model
from smartpc.preprocess import Batch
from smartpc.runtime import Runtime
from smartpc.teaching.taught import TaughtClasses


class Head:
    """The plain head, which is `none`: logits = class_head(features). A head that adapts overrides the rest."""

    def __init__(self, model: Model, runtime: Runtime) -> None:
        self.engine = head_engine(model, runtime)

    def __call__(self, features: np.ndarray, ids: Sequence[int] | None = None) -> np.ndarray:
        return self.engine(features)[0]

    def reset(self) -> None:
        """The plain head has learnt nothing."""

    def state(self) -> dict[str, np.ndarray] | None:
        """What it has learnt, as extras of a model. None keeps what the model came with."""
        return None

    @property
    def drift(self) -> float:
        return 0.0


class HeadAdapter:
    def __init__(self, head: Head, model: Model, runtime: Runtime) -> None:
        self.head, self.backbone = head, backbone_engine(model, runtime)
        self.grouping, self.taught = grouping_engine(model, runtime), TaughtClasses(model)

    def predict(self, batch: Batch, ids: Sequence[int] | None) -> tuple[np.ndarray, np.ndarray]:
        return self.answer(batch, ids)[:2]

    def answer(self, batch: Batch, ids: Sequence[int] | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Logits, spheres and features."""
        features, spheres = self._describe(batch)
        return self.taught(features, self.head(features, ids)), spheres, features

    def predict_unadapted(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        features, spheres = self._describe(batch)
        return self.taught(features, Head.__call__(self.head, features)), spheres

    def reset(self) -> None:
        self.head.reset()

    @property
    def drift(self) -> float:
        return self.head.drift

    @property
    def engine(self) -> str:
        backbone, head = self.backbone.name, self.head.engine.name
        return f"{backbone}; head: {head}" if "fallback" in head and head != backbone else backbone

    def _describe(self, batch: Batch) -> Sequence[np.ndarray]:
        if self.grouping and not batch.patches.size:
            return self.grouping(batch.points, batch.counts.astype(np.float32), batch.sizes)
        return self.backbone(batch.patches, batch.sizes)
