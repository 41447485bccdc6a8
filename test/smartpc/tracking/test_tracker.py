import numpy as np
import pytest

from smartpc.preprocess.thinning import stacked
from smartpc.tracking.boxes import Boxes
from smartpc.tracking.tracker import Tracker
from support.shapes import box, row


@pytest.fixture
def see():
    tracker, issued = Tracker(), [-1]

    def see(clouds, time, alone=False):
        boxes = Boxes.around(*stacked(clouds), np.eye(4))
        tracks = tracker.match(boxes, time, alone, max(issued) + 1, timeout=1.0)
        tracker.update(tracks, boxes, time, timeout=1.0)
        issued.extend(track.id for track in tracks)
        return [track.id for track in tracks]

    return see


def test_ids_follow_objects_whatever_their_order(see):
    assert see(row(3), 1.0) == [0, 1, 2]
    assert see([cloud + 0.03 for cloud in row(3, seed=5)][::-1], 1.1) == [2, 1, 0]


def test_an_object_that_speeds_up_keeps_its_id(see):
    assert {see([box((0.02 * step**2, 0, 0))], step / 10, alone=True)[0] for step in range(30)} == {0}


@pytest.mark.parametrize("between_messages", [0.0, 0.001])
def test_touching_objects_sent_one_by_one_are_kept_apart(see, between_messages):
    for frame, order in enumerate([[1, 2], [0, 2, 1], [2, 1, 0]]):
        objects = row(3, spacing=0.2, seed=10 * frame)
        ids = [see([objects[i]], frame / 10 + n * between_messages, alone=True)[0] for n, i in enumerate(order)]
        assert ids == [{1: 0, 2: 1, 0: 2}[i] for i in order]


def test_overlapping_objects_with_one_stamp_are_two(see):
    assert see([box()], 1.0, alone=True) != see([box((1.1, 0, 0))], 1.0, alone=True)


def test_two_objects_never_share_a_track(see):
    see([box()], 1.0)
    assert see([box((1, 0.25, 0)), box()], 1.1) == [1, 0]


def test_size_tells_apart_objects_in_one_place(see):
    large, small = (1, 1, 1), (0.2, 0.2, 0.2)
    see([box((1, 0, 0), large), box((1.1, 0, 0), small)], 1.0)
    assert see([box((1.1, 0, 0), large), box((1, 0, 0), small)], 1.1) == [0, 1]


@pytest.mark.parametrize(("went_missing", "expected"), [(False, 0), (True, 1)])
def test_only_a_track_that_was_just_seen_reaches_for_an_object_nearby(see, went_missing, expected):
    see([box()], 1.0)
    see([] if went_missing else [box()], 1.1)
    assert see([box((1.45, 0, 0))], 1.2) == [expected]


def test_a_stamp_that_never_changes_does_not_breed_ids(see):
    assert {see([box(seed=seed)], 1.0, alone=True)[0] for seed in range(10)} == {0}


@pytest.mark.parametrize(("missed", "expected"), [(5, 0), (15, 1)])
def test_an_unseen_object_is_remembered_for_a_while(see, missed, expected):
    see([box()], 1.0)
    for frame in range(missed):
        see([], 1.1 + frame / 10)
    assert see([box()], 1.1 + missed / 10) == [expected]


def test_a_slow_sensor_and_a_looped_bag_keep_their_ids(see):
    for time in (100.0, 103.0, 106.0, 100.0, 103.0):
        assert [see([cloud], time, alone=True)[0] for cloud in row(3)] == [0, 1, 2]


@pytest.mark.parametrize(("frames", "period", "silence"), [(1, 0.1, 10), (5, 0.1, 10), (5, 0.03, 1.5), (3, 2.0, 10)])
@pytest.mark.parametrize("alone", [False, True])
def test_a_track_expires_while_nothing_comes(see, frames, period, silence, alone):
    before = [see([box()], 1 + frame * period, alone) for frame in range(frames)]
    after = [see([box()], 1 + frame * period + silence, alone) for frame in range(frames - 1, frames + 2)]
    assert (before, after) == ([[0]] * frames, [[1]] * 3)


def test_a_pause_shorter_than_the_timeout_keeps_the_id(see):
    assert [see([box()], time) for time in (1.0, 1.1, 1.2, 2.1)] == [[0]] * 4


@pytest.mark.parametrize(("period", "frames_to_learn"), [(2, 0), (8, 0), (30, 1)])
def test_a_slow_sensor_keeps_its_ids_though_it_sends_in_bursts_and_misses_frames(see, period, frames_to_learn):
    ids = [
        [see([cloud], 1 + frame * period + index / 1000, alone=True)[0] for index, cloud in enumerate(row(3))]
        for frame in (0, 1, 2, 3, 6)
    ]
    assert ids[frames_to_learn:] == [ids[-1]] * (5 - frames_to_learn)


def test_stray_points_do_not_stretch_a_box():
    cloud = box(size=(1, 1, 1))
    cloud[::100] = 50
    assert Boxes.around(*stacked([cloud]), np.eye(4)).sizes == pytest.approx(np.ones((1, 3)), abs=0.05)
