"""Joins regions into objects, the surest joins first, so that doubtful ones are judged on larger regions."""

import numpy as np

from smartpc.jit import kernel
from smartpc.segmentation.features import describe_pairs
from smartpc.segmentation.networks import Network
from smartpc.segmentation.regions import Regions
from smartpc.segmentation.settings import SegmenterSettings

ROUNDS = 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.45  # the least chance of being one thing at which two regions join


def join_regions(
    regions: Regions, judge: Network, settings: SegmenterSettings
) -> tuple[Regions, np.ndarray, np.ndarray, np.ndarray]:
    """The joined regions, which of them each given one went to, and the pairs that stayed apart with their chances."""

    def judged() -> tuple[np.ndarray, np.ndarray]:
        pairs, features = describe_pairs(regions, settings)
        return pairs, judge(features)

    numbers, (pairs, chances) = np.arange(len(regions)), judged()
    for least in ROUNDS:
        if (chances > least).any():
            regions, moved = regions.joined(likeliest_groups(len(regions), pairs, chances, least))
            numbers, (pairs, chances) = moved[numbers], judged()
    return regions, numbers, pairs, chances


@kernel
def likeliest_groups(count: int, pairs: np.ndarray, chances: np.ndarray, least: float) -> np.ndarray:
    """Each region follows one larger region at most, so a scrap between two objects can't bridge them."""
    leaders, best = np.empty(count, np.int64), np.zeros(count, np.float64)
    for region in range(count):
        leaders[region] = region
    for i in range(len(pairs)):
        if chances[i] > max(least, best[pairs[i, 1]]):
            leaders[pairs[i, 1]], best[pairs[i, 1]] = pairs[i, 0], chances[i]
    for region in range(count):  # the larger come first, so each one's leader already has its own last one
        leaders[region] = leaders[leaders[region]]
    return leaders
