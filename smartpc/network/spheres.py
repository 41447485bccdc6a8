"""Spheres as offsets from anchors, and the light head that completes an object with them."""

import torch
from torch import Tensor, nn

from smartpc.network.config import NetworkConfig

SPHERE_GAIN = 0.1  # relative spheres are small; this keeps their head's weights at an ordinary scale
PATCH_REACH, HIDDEN_REACH = 2.0, 4.0  # a hidden side may lie anywhere
PLACE_GAIN = 3.0


class Completion(nn.Module):
    """Small perceptrons that cover hidden sides nearly as well as a decoder, with a seventh of its products."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, hidden = config.width, config.head_width
        self.token, self.place, self.context = nn.Linear(width, width), nn.Linear(3, width), nn.Linear(2 * width, width)
        self.by_patch = nn.Linear(width, 4 * config.spheres_per_patch)
        self.hidden = nn.Sequential(
            nn.Linear(2 * width, hidden), nn.ReLU(), nn.Linear(hidden, 4 * config.hidden_spheres)
        )
        self.anchors = nn.Parameter(0.3 * torch.randn(1, config.hidden_spheres, 3))
        nn.init.normal_(self.by_patch.bias, std=0.5)  # spheres that start in one place take long to part

    def forward(self, tokens: Tensor, centers: Tensor, pooled: Tensor) -> Tensor:
        """From the patches' tokens and centres, and the whole object's pooled tokens."""
        known = self.token(tokens) + self.place(PLACE_GAIN * centers.to(tokens.dtype)) + self.context(pooled)[:, None]
        seen = around(centers, self.by_patch(known.relu_()), PATCH_REACH)
        return torch.cat([seen, around(self.anchors.float(), self.hidden(pooled), HIDDEN_REACH)], 1)


def around(anchors: Tensor, outputs: Tensor, reach: float = 1.0) -> Tensor:
    """(objects, spheres, 4), from each object's offsets and radii: an equal number for each of its anchors."""
    count, places = int(outputs.shape[1:].numel()) // 4, int(anchors.shape[1])
    offsets, radii = (outputs.float().view(-1, places, count // places, 4) * SPHERE_GAIN).split([3, 1], -1)
    return torch.cat([anchors[:, :, None] + reach * offsets, radii.abs()], -1).view(-1, count, 4)
