"""A network together with everything else that is needed to use it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from smartpc.network.config import NetworkConfig
from smartpc.preprocess import Preprocessing, Preprocessor

if TYPE_CHECKING:
    from smartpc.network.backbone import Backbone


@dataclass(frozen=True)
class ModelInfo:
    classes: tuple[str, ...]
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    temperature: float = 1.0  # logits are divided by it
    threshold: float = 0.0  # a lower score is `unknown`
    max_size: float = 6.0  # metres; anything longer is a scene, not an object
    min_sizes: dict[str, float] = field(default_factory=dict)  # metres, by class; a smaller box diagonal is unlikely
    training: dict[str, Any] = field(default_factory=dict)  # how it was made, for people to read
    taught: tuple[str, ...] = ()  # the classes whose views are among the model's extras


@dataclass(frozen=True)
class StoredNetwork:
    """A network as its file holds it. Building it imports torch, which a CPU that has the export cached never needs."""

    config: NetworkConfig
    tensors: dict[str, np.ndarray]
    build: Callable[[], Backbone]


class Model:
    """`extras` are arrays that are no part of the network: reference features, taught views and adapted state."""

    def __init__(
        self, network: Backbone | StoredNetwork, info: ModelInfo, extras: dict[str, np.ndarray] | None = None
    ) -> None:
        self._network, self.info, self.extras = network, info, extras or {}

    @property
    def network(self) -> Backbone:
        if isinstance(self._network, StoredNetwork):
            self._network = self._network.build()
        return self._network

    @property
    def config(self) -> NetworkConfig:
        return self._network.config

    def tensors(self) -> dict[str, np.ndarray]:
        """The network's weights and statistics."""
        if isinstance(self._network, StoredNetwork):
            return self._network.tensors
        return {name: tensor.cpu().numpy() for name, tensor in self._network.state_dict().items()}

    def preprocessor(self, denoise: bool = True) -> Preprocessor:
        config = self.config
        return Preprocessor(
            self.info.preprocessing, config.patches, config.patch_points, denoise, config.placement_input
        )
