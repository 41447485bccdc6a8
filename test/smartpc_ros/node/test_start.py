"""What a node makes of its command line, and says when it hears nothing."""

import sys

import pytest

from support.live import Rig, labelled

# isort: split
from sensor_msgs.msg import PointCloud2

from smartpc_tools.driver.process import NodeProcess
from support.shapes import row


@pytest.fixture(scope="module")
def misdirected(tiny_model, tmp_path_factory):
    file = tmp_path_factory.mktemp("start") / "robot.yaml"
    file.write_text("/**: {ros__parameters: {treshold: 0.99, smothing: 0.1}}")
    values = f"model:={tiny_model}", "adaptation:=stream:memory=1000", "classes:=ball,rod", "input_timeout:=0.1"
    arguments = ["--params-file", str(file), "-r", "objects:=points", *(part for v in values for part in ("-p", v))]
    with Rig() as rig:
        command = [sys.executable, "-m", "smartpc_ros.classifier_node", "--ros-args", *arguments]
        rig.child = rig.watch(NodeProcess(command, rig.domain))
        rig.wait(lambda: "Listening to" in rig.child.log)
        yield rig


def test_it_warns_of_each_misspelt_name(misdirected):
    assert all(f"did you mean `{name}`?" in misdirected.child.log for name in ("threshold", "smoothing"))


def test_it_lists_the_clouds_that_it_could_listen_to(misdirected):
    rig = misdirected
    rig.diagnosis(
        lambda status: "nobody publishes it. There are clouds or depth images on /objects." in status["message"]
    )
    rig.node.destroy_publisher(rig.clouds)
    rig.diagnosis(lambda status: "Nor are there clouds" in status["message"])


def test_an_adaptation_mode_may_have_settings(misdirected):
    rig = misdirected
    rig.clouds = rig.node.create_publisher(PointCloud2, "points", 10)
    rig.connect(rig.clouds, rig.labels)
    assert len(rig.ask(labelled(row(2), frame_id="/eye"))["objects"]) == 2
    assert rig.diagnosis()["adaptation"] == "stream:memory=1000"
    rig.wait(lambda: "set its fixed frame to 'eye'" in rig.child.log)
