"""The compiled steps, against plain numpy and scipy."""

import numpy as np
import pytest
from scipy.ndimage import uniform_filter
from scipy.special import expit

from smartpc.segmentation.cells import gather_cells
from smartpc.segmentation.ground import _blur
from smartpc.segmentation.joining import likeliest_groups
from smartpc.segmentation.networks import load_network


def test_cells_are_the_means_of_their_points_even_where_bins_outnumber_the_hash_table():
    points = np.random.default_rng(0).uniform(-3, 3, (100_001, 3)).astype(np.float32)
    once, _ = gather_cells(points, 0.5, 4.0, 0.01, 4)
    twice, members = gather_cells(np.vstack([points, points[::-1]]), 0.5, 4.0, 0.01, 4)
    np.testing.assert_allclose(twice.points, once.points)
    np.testing.assert_array_equal(twice.counts, 2 * once.counts)

    cell_of, ranges = members.of_point[: len(points)], np.linalg.norm(points, axis=1)
    is_kept = cell_of >= 0
    np.testing.assert_array_equal(is_kept, (ranges >= 0.5) & (ranges <= 4))
    np.testing.assert_allclose(np.bincount(cell_of[is_kept], points[is_kept, 0]) / once.counts, once.points[:, 0])


@pytest.mark.parametrize("shape", [(1, 1), (4, 30), (40, 23)])
@pytest.mark.parametrize("window", [3, 21])
def test_the_ground_is_blurred_as_by_scipy(shape, window):
    values = np.random.default_rng(0).random(shape)
    np.testing.assert_allclose(_blur(_blur(values, window), window), uniform_filter(values, window))


@pytest.mark.parametrize("rows", [0, 1, 6, 7])
def test_a_network_is_its_matrix_products(rows):
    network = load_network("lidar", "joining")
    features = np.random.default_rng(0).normal(0, 0.1, (rows, len(network.layers[0]) - 1)).astype(np.float32)
    values = np.sign(features) * np.sqrt(np.abs(features))
    for layer in network.layers:
        logits = values @ layer[:-1] + layer[-1]
        values = logits.clip(0)
    np.testing.assert_allclose(network(features), expit(logits[:, 0]), rtol=1e-3)


def test_a_region_follows_only_its_likeliest_leader_and_that_one_s_leader():
    pairs, chances = np.array([[0, 2], [1, 2], [2, 3], [0, 4]]), np.array([0.8, 0.9, 0.7, 0.4], np.float32)
    assert likeliest_groups(5, pairs, chances, 0.5).tolist() == [0, 1, 1, 1, 4]
