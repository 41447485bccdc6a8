"""One optimisation step at a time: on a CPU, as one CUDA graph on a GPU, or across torchrun's processes."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.parallel import DistributedDataParallel

from smartpc.engines.graphed import Graphed
from smartpc.runtime import has_fast_bfloat16
from smartpc_pretrain.training.muon import Muon
from smartpc_pretrain.training.objective import Objective
from smartpc_pretrain.training.recipe import Recipe
from smartpc_pretrain.training.samples import Samples

MAX_GRADIENT_NORM = 10.0
MIN_HIDDEN = 17  # a matrix with a shorter side is an input or output layer


class Trainer:
    def __init__(self, objective: Objective, recipe: Recipe, device: torch.device) -> None:
        self._objective, self._device = objective.to(device), device
        self._half = has_fast_bfloat16(device)
        self._forward: nn.Module = objective
        if distributed.is_initialized():
            self._forward = DistributedDataParallel(objective, find_unused_parameters=True)
        self._graphed = device.type == "cuda" and not distributed.is_initialized()
        # A small network's step is hundreds of tiny kernels, which take longer to launch than to run.
        self._replay = Graphed(lambda *tensors: self._step(Samples(*tensors)), device)

        self._rate = torch.zeros((), device=device)  # a tensor, so that a graph sees it change
        self._optimizers = self._make_optimizers(recipe)

    def step(self, samples: Samples, learning_rate: float) -> Tensor:
        """Returns the objective's metrics, without waiting for the device."""
        self._rate.fill_(learning_rate)
        if self._graphed:
            return self._replay(*samples).clone()
        return self._step(Samples(*(tensor.to(self._device) for tensor in samples)))

    def state(self) -> dict[str, Any]:
        moments = [optimizer.state_dict()["state"] for optimizer in self._optimizers]
        return {"weights": self._objective.state_dict(), "optimizers": moments}

    def restore(self, state: dict[str, Any]) -> None:
        self._objective.load_state_dict(state["weights"])
        for optimizer, moments in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
            for group in optimizer.param_groups:
                group["lr"] = self._rate  # loading copied it

    def _make_optimizers(self, recipe: Recipe) -> list[torch.optim.Optimizer]:
        hidden, outer, vectors = [], [], []  # the last are biases, norms and tokens
        outputs = self._objective.network.output_layer, "mesh_head."
        for name, parameter in self._objective.named_parameters():
            if parameter.ndim != 2:
                vectors.append(parameter)
            elif recipe.muon and min(parameter.shape) >= MIN_HIDDEN and not any(part in name for part in outputs):
                hidden.append(parameter)
            else:
                outer.append(parameter)
        groups = [{"params": outer, "weight_decay": recipe.weight_decay}, {"params": vectors, "weight_decay": 0.0}]
        adam = torch.optim.AdamW(groups, self._rate, fused=True, capturable=self._graphed)
        return [adam, Muon(hidden, self._rate, recipe.weight_decay)] if hidden else [adam]

    def _step(self, samples: Samples) -> Tensor:
        self._objective.train()
        self._objective.zero_grad()
        # On a CPU, fused attention's gradient takes several times as long as the plain one's.
        attention = sdpa_kernel(SDPBackend.MATH) if self._device.type == "cpu" else nullcontext()
        with attention, torch.autocast(self._device.type, torch.bfloat16, self._half, cache_enabled=False):
            loss, metrics = self._forward(samples)
        loss.backward()
        nn.utils.clip_grad_norm_(self._objective.parameters(), MAX_GRADIENT_NORM)
        for optimizer in self._optimizers:
            optimizer.step()
        return metrics
