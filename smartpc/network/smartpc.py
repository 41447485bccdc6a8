"""Patches in; features and skeleton spheres out. Without spheres, this is Point-MAE's classifier."""

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_linear_bn_eval

from smartpc.network.backbone import Backbone, no_spheres
from smartpc.network.config import NetworkConfig
from smartpc.network.embedding import PatchEmbedding, max_pool
from smartpc.network.spheres import Completion, around
from smartpc.network.transformer import Transformer

SIZE_GAIN = 3.0  # a car and a van differ by only 0.3 in the logarithm of their height


class SmartPC(Backbone):
    def __init__(self, config: NetworkConfig, classes: int) -> None:
        super().__init__(config, classes)
        width, hidden = config.width, config.head_width
        self.embedding = PatchEmbedding(config)
        if config.size_input or config.placement_input:
            self.size_embedding = nn.Sequential(nn.Linear(config.measures, width), nn.GELU(), nn.Linear(width, width))
            for parameter in self.size_embedding[-1].parameters():
                nn.init.zeros_(parameter)  # so that it can be added to a trained network
        if config.class_token:
            self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, width))
            self.class_position = nn.Parameter(0.02 * torch.randn(1, 1, width))
        self.encoder = Transformer(config, config.encoder_depth)
        if config.decoder_depth:
            self.decoder = Transformer(config, config.decoder_depth)
            self.sphere_head = nn.Linear(width, 4 * config.spheres_per_patch)
        if config.hidden_spheres:
            self.completion = Completion(config)
        self.features = nn.Linear(2 * width, hidden)
        self.class_head = nn.Sequential(
            nn.BatchNorm1d(hidden),
            nn.ReLU(),
            nn.Dropout(config.dropout),
            nn.Linear(hidden, hidden),
            nn.BatchNorm1d(hidden),
            nn.ReLU(),
            nn.Dropout(config.dropout),
            nn.Linear(hidden, self.outputs),
        )

    def describe(self, patches: Tensor, sizes: Tensor, with_spheres: int | None = None) -> tuple[Tensor, Tensor]:
        tokens = self.embedding(patches)
        centers = patches[:, :, 0].to(self.features.weight.dtype)
        if self.config.size_input or self.config.placement_input:
            tokens = tokens + self.size_embedding(SIZE_GAIN * sizes.to(centers.dtype))[:, None]
        summary, encoded = self._encode(tokens, self.encoder.position(centers))
        rows, spheres = slice(with_spheres), no_spheres(encoded[:, 0])
        if self.config.decoder_depth and self.config.sum_features:
            decoded, spheres = self._decode(encoded, patches[:, :, 0])
            encoded = encoded + decoded
        elif self.config.decoder_depth:
            _, spheres = self._decode(encoded[rows], patches[rows, :, 0])
        pooled = torch.cat([encoded.mean(1) if summary is None else summary, max_pool(encoded)], 1)
        if self.config.hidden_spheres:
            spheres = self.completion(encoded[rows], patches[rows, :, 0], pooled[rows])
        return self.features(pooled), spheres

    def _encode(self, tokens: Tensor, position: Tensor) -> tuple[Tensor | None, Tensor]:
        if not self.config.class_token:
            return None, self.encoder(tokens, position)
        count = tokens.shape[0]
        encoded = self.encoder(
            torch.cat([self.class_token.expand(count, -1, -1), tokens], 1),
            torch.cat([self.class_position.expand(count, -1, -1), position], 1),
        )
        return encoded[:, 0], encoded[:, 1:]

    def _decode(self, tokens: Tensor, centers: Tensor) -> tuple[Tensor, Tensor]:
        """The decoded tokens, and the spheres."""
        config = self.config
        decoded = self.decoder(tokens, self.decoder.position(centers.to(self.features.weight.dtype)))
        spheres = self.sphere_head(decoded).float().view(-1, config.patches * config.spheres_per_patch, 4)
        return decoded, around(centers, spheres) if config.relative else spheres

    def folded(self) -> Backbone:
        """Folds the patch embedding's BatchNorms into the layers before them."""
        network = super().folded()
        embedding = network.embedding
        for name in ("lift", "mix"):
            setattr(embedding, name, fuse_linear_bn_eval(getattr(embedding, name), getattr(embedding, f"{name}_norm")))
            setattr(embedding, f"{name}_norm", nn.Identity())
        return network.requires_grad_(False)
