"""`tent`: batch statistics, and entropy minimisation on the normalisation layers' scales and shifts."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from smartpc.adaptation.modes import Tent
from smartpc.adaptation.published.network_adapter import NetworkAdapter
from smartpc.network.backbone import Backbone
from smartpc.preprocess import Batch

M = TypeVar("M", bound=Tent)


class Seen(NamedTuple):
    points: np.ndarray
    patches: np.ndarray
    size: np.ndarray


class TentAdapter(NetworkAdapter[M]):
    """Every `stride` objects: scales and shifts -= Adam(gradient of the batch's mean of -sum(p * log p)).

    BatchNorm then takes the batch's statistics. The batch is a window of the latest objects, so frames may be any size.
    """

    def prepare(self) -> None:
        layer_norms = [module for module in self.network.modules() if isinstance(module, nn.LayerNorm)]
        self.learning = nn.ModuleList([*self.batch_norms, *(layer_norms if self.mode.layer_norm else [])])
        self.network.requires_grad_(False)
        self.learning.requires_grad_(True)
        self.set_momentum(1.0)  # the running statistics are the last batch's
        self.trained = self.network  # what the gradient steps run through

    def reset(self) -> None:
        super().reset()
        self._window: deque[Seen] = deque(maxlen=self.mode.batch_size)
        self._new = 0
        self._optimizer = torch.optim.Adam(
            [p for p in self.trained.parameters() if p.requires_grad], self.mode.learning_rate
        )

    def step(self, batch: Batch) -> tuple[Tensor, Tensor]:
        for i, count in enumerate(batch.counts):  # copies, so that the window doesn't keep whole frames alive
            self._window.append(Seen(batch.points[i, :count].copy(), batch.patches[i].copy(), batch.sizes[i].copy()))
        self._new += len(batch)
        if self._new >= min(self.mode.stride, self.mode.batch_size) and len(self._window) > 1:
            self._new = 0
            self._adapt_to_window()
        return self.classify(*self.tensors(batch.patches, batch.sizes))

    def _adapt_to_window(self) -> None:
        _, patches, sizes = zip(*self._window, strict=True)
        inputs = self.tensors(np.stack(patches), np.stack(sizes))
        self.update(self._window, *inputs)
        with torch.no_grad():  # statistics to go with the new parameters
            self.run(self._with_batch_statistics(self.network), *inputs)

    def update(self, window: Sequence[Seen], patches: Tensor, sizes: Tensor) -> None:
        self.minimise_entropy(patches, sizes)

    @torch.enable_grad()
    def minimise_entropy(self, patches: Tensor, sizes: Tensor) -> None:
        for _ in range(self.mode.steps):
            logits, _ = self.run(self._with_batch_statistics(self.trained), patches, sizes)
            entropy = -(logits.softmax(1) * logits.log_softmax(1)).sum()
            self._optimizer.zero_grad()
            (entropy / len(self._window)).backward()
            self._optimizer.step()

    def _with_batch_statistics(self, network: Backbone) -> Backbone:
        return self.set_training(network, statistics=True, dropout=False)
