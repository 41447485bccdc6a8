import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smartpc.errors import InputError
from smartpc.io.fields import join_objects, make_cloud
from smartpc.io.objects import MAX_OBJECTS, split_objects


def cloud_with(**fields):
    count = len(next(iter(fields.values())))
    return make_cloud(np.arange(1, 3 * count + 1, dtype=np.float32).reshape(-1, 3), **fields)


@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8", ">u2", ">f4"])
def test_ids_of_any_type_and_all_ones_is_no_object(kind):
    objects = split_objects(cloud_with(cluster_id=np.array([5, 0, -1, 5, 2]).astype(kind)))
    assert objects.ids == [0, 2, 5]
    assert [rows.tolist() for rows in objects.rows] == [[1], [4], [0, 3]]
    assert objects.clouds[2].tolist() == [[1, 2, 3], [10, 11, 12]]


def test_a_float_id_that_is_nan_or_a_converted_all_ones_is_no_object():
    assert split_objects(cloud_with(instance_id=np.float32([np.nan, 2**32 - 1, np.inf, 3]))).ids == [3]


@pytest.mark.parametrize(
    ("field", "background", "ids"),
    [("label", None, [1, 2]), ("Label", None, [1, 2]), ("label", [-1], [0, 1, 2]), ("cluster_id", [0, 2], [1])],
)
def test_which_ids_are_background(field, background, ids):
    assert split_objects(cloud_with(**{field: [0, 1, 2]}), background_ids=background).ids == ids


def test_an_instance_field_comes_before_a_semantic_one():
    cloud = cloud_with(label=[1, 1], class_id=[3, 3], instance_id=[8, 9])
    assert split_objects(cloud).ids == [8, 9]
    assert split_objects(cloud, "class_id").ids == [3]
    assert split_objects(cloud, "none").id_field is None


def test_intensity_and_colour_are_ids_only_when_asked_for():
    colours = np.uint32([0xFF800001, 0xFF800002, 0x00800001, 1])  # as floats: two NaNs, a tiny one, a denormal
    for packed in (colours, colours.view(np.float32)):
        cloud = cloud_with(intensity=np.float32([0.25, 0.5, 0.25, 7]), rgb=packed)
        assert len(split_objects(cloud).clouds) == 1
        assert split_objects(cloud, "rgb").ids == [1, 0x800001, 0x800002]
        assert sorted(map(len, split_objects(cloud, "intensity").clouds)) == [1, 1, 2]


def test_points_without_a_return_are_dropped_and_so_is_an_object_of_them():
    points = np.float32([[1, 1, 1], [np.nan, 1, 1], [0, 0, 0], [1, np.inf, 1], [0, 0, 2]])
    objects = split_objects(make_cloud(points, instance_id=[1, 1, 2, 3, 3]))
    assert objects.ids == [1, 3]
    assert [cloud.tolist() for cloud in objects.clouds] == [[[1, 1, 1]], [[0, 0, 2]]]


def test_no_points_and_only_background_give_no_objects():
    assert split_objects(join_objects([])).clouds == []
    assert split_objects(cloud_with(label=[0, 0])).clouds == []


@pytest.mark.parametrize(
    ("cloud", "field", "cause"),
    [
        (make_cloud(np.full((4, 3), np.nan)), "auto", "all 4 points are NaN"),
        (cloud_with(label=[1]), "ring", "no field 'ring'; its fields are: x, y, z, label"),
        (cloud_with(id=np.arange(MAX_OBJECTS + 1)), "auto", f"limit of {MAX_OBJECTS} objects"),
    ],
)
def test_refusals_name_the_cause(cloud, field, cause):
    with pytest.raises(InputError, match=cause):
        split_objects(cloud, field)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.tuples(st.integers(-2, 5), st.booleans()), max_size=40))
def test_each_object_is_exactly_its_valid_points_in_order(entries):
    ids, valid = np.array([(1, True), *entries]).T
    cloud = cloud_with(instance_id=ids)
    cloud["y"][valid == 0] = np.nan
    objects = split_objects(cloud)
    assert objects.ids == sorted(set(ids[(valid == 1) & (ids >= 0)]))
    for number, points in zip(objects.ids, objects.clouds, strict=True):
        assert points[:, 0].tolist() == cloud["x"][(ids == number) & (valid == 1)].tolist()


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("hole", [np.nan, np.inf, -np.inf])
def test_a_large_packed_cloud_splits_as_any_other_layout_does(axis, hole):
    rng = np.random.default_rng(0)
    points, ids = rng.normal(size=(8192, 3)).astype(np.float32), rng.integers(-1, 6, 4096, np.int32).repeat(2)
    points[::7, axis], points[::11], points[::13, axis] = hole, -0.0, 0
    packed, wide = (split_objects(make_cloud(points.astype(kind), label=ids)) for kind in ("f4", "f8"))
    assert packed.ids == wide.ids == [1, 2, 3, 4, 5]
    for ours, theirs in zip(packed.clouds + packed.rows, wide.clouds + wide.rows, strict=True):
        np.testing.assert_array_equal(ours, theirs)
