"""One node on a simulated robot's raw depth, over real DDS: its map, its services and its other inputs."""

import json
import math

import numpy as np

from support.live import Rig, column

# isort: split
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically
from sensor_msgs.msg import Image, LaserScan, PointCloud2
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from smartpc import Classifier
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import depth_image, robot_at
from smartpc_ros.clouds import decode
from smartpc_ros.node.map_keeper import LATCHED
from smartpc_tools.driver.process import free_domain, start_node
from smartpc_tools.driver.robot import Robot, image_message

CHAIR, TABLE = Piece("chair", 2.0, 0.5, 30), Piece("table", 2.4, -0.9, 10)
AHEAD, AWAY = robot_at(0, 0, 0), robot_at(0, 0, math.pi)


class Site:
    def __init__(self, rig, **parameters):
        rig.node.destroy_publisher(rig.clouds)
        self.rig, self.robot, self.stamp = rig, Robot(rig), 0
        self._parameters = {"segmenter": "depth_camera", "device": "cpu", "max_wait": 600.0} | parameters
        self.start()

    def start(self, **changes):
        self.child = self.rig.start(**self._parameters | changes)
        self.robot.connect()

    def restart(self, **changes):
        assert self.rig.stop(self.child) == 0 and "Traceback" not in self.child.log
        self.rig.wait(lambda: not self.robot.depth.get_subscription_count())
        self.start(**changes)

    def look(self, pieces, pose, frames, seconds=0.1):
        depth = depth_image(pieces, pose, np.random.default_rng(0))[0]
        for _ in range(frames):
            self.stamp += round(seconds * 1e9)
            record = self.robot.look(pose, image_message(depth, "16UC1", self.stamp))
        return record

    def mapped(self, *labels):
        """Waits until the map has just these, and returns their ids."""
        self.rig.wait(lambda: sorted(each["label"] for each in self.robot.map()) == sorted(labels), 30)
        return {each["label"]: each["id"] for each in self.robot.map()}

    def call(self, service, name, number=0):
        parameter = Parameter(name=name, value=ParameterValue(integer_value=number))
        return self.rig.call(SetParametersAtomically, service, parameters=[parameter]).result


def test_a_chair_keeps_its_id_out_of_view_and_across_a_restart_and_leaves_when_taken_away(tmp_path):
    with Rig() as rig:
        site = Site(rig, map_file=str(tmp_path / "map.json"))
        markers, objects = (
            rig.collect(MarkerArray, "smartpc/map_markers", qos=LATCHED),
            rig.collect(PointCloud2, "objects"),
        )
        site.look([CHAIR, TABLE], AHEAD, 6)
        ids = site.mapped("chair", "table")
        site.look([CHAIR, TABLE], AWAY, 13, seconds=5)
        site.look([CHAIR, TABLE], AHEAD, 4)
        assert site.mapped("chair", "table") == ids
        assert set(decode(rig.wait(lambda: objects)[-1])["instance_id"].ravel()) == {0, 1}
        rig.wait(lambda: markers and f"chair\n#{ids['chair']}" in [marker.text for marker in markers[-1].markers])
        assert markers[-1].markers[0].action == Marker.DELETEALL
        assert rig.diagnosis(lambda status: status.get("map") == "2 objects in odom")["up"] == "tf, toward odom"

        site.restart()
        assert site.mapped("chair", "table") == ids
        site.look([CHAIR, TABLE], robot_at(0.2, -0.2, 0.1), 5)
        site.look([TABLE], AHEAD, 5)
        assert site.mapped("table") == {"table": ids["table"]}
        assert rig.call(Trigger, "save_map").success
        assert column(json.loads((tmp_path / "map.json").read_text()), "id") == [ids["table"]]
        assert rig.call(Trigger, "clear_map").success and site.mapped() == {}


def test_a_damaged_map_stops_the_start_and_is_kept(tmp_path, tiny_model):
    (tmp_path / "map.json").write_text('{"smartpc_map": 1, "objects": [')
    with start_node(free_domain(), model=str(tiny_model), map_file=str(tmp_path / "map.json")) as child:
        assert child.process.wait(120) == 1 and "map.json is damaged" in child.log
    assert (tmp_path / "map.json").read_text().endswith("[")


def test_a_tracked_object_is_taught_saved_and_forgotten(tmp_path):
    with Rig() as rig:
        site, saved = Site(rig), tmp_path / "mine.safetensors"
        for y in np.linspace(-0.4, 0.4, 5):
            record = site.look([CHAIR], robot_at(0, y, 0), 1, seconds=0.5)
        assert "no object with the id 99" in site.call("teach", "throne", 99).reason
        assert site.call("teach", "throne", column(record, "id")[0]).reason == "Taught throne from 5 views."
        assert sorted(column(site.look([CHAIR, TABLE], AHEAD, 8), "label")) == ["table", "throne"]
        site.mapped("table", "throne")

        assert "set `save_to`" in rig.call(Trigger, "save").message
        rig.set(save_to=str(saved))
        assert rig.call(Trigger, "save").success and Classifier(saved).classes[-1] == "throne"
        assert site.call("forget", "throne").successful and not site.call("forget", "throne").successful
        assert sorted(column(site.look([CHAIR, TABLE], AHEAD, 4), "label")) == ["chair", "table"]
        site.mapped("chair", "table")


def test_masks_that_come_late_outline_the_objects_and_a_wrong_topic_gets_a_remedy():
    with Rig() as rig:
        rig.node.destroy_publisher(rig.clouds)
        rig.start(mask_topic="masks", device="cpu", input_timeout=0.5, up=[0.0, -0.966, -0.257])
        scans = rig.node.create_publisher(LaserScan, "points", 1)
        rig.diagnosis(lambda status: "LaserScan, which can't be read. A 2D scan" in status["message"])
        rig.node.destroy_publisher(scans)

        robot, masks = Robot(rig), rig.node.create_publisher(Image, "masks", 10)
        depth, mask = depth_image([CHAIR, TABLE], AHEAD, np.random.default_rng(0))

        def lacks(what):
            robot.depth.publish(image_message(depth, "16UC1", 10**9))
            return what in rig.diagnosis()["message"]

        rig.wait(lambda: lacks("none has come on /camera_info"))
        robot.calibrate()
        rig.wait(lambda: lacks("no mask or boxes on masks"))
        robot.depth.publish(image_message(depth // 2, "16UC1", 2 * 10**9))
        masks.publish(image_message(mask * np.uint8(7), "mono8", 10**9))
        record = rig.next_record(robot.labels)
        assert (record["stamp"]["sec"], column(record, "label"), column(record, "segment_id")) == (
            1,
            ["chair", "table"],
            [7, 14],
        )
