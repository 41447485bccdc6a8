"""The launch file, under the real `ros2 launch`, from a colcon workspace."""

import os
import shutil

import numpy as np
import pytest

from support.live import Rig, column, single

pytest.importorskip("ros2launch", reason="needs ros2 launch")

from ament_index_python.packages import get_packages_with_prefixes
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from smartpc import Classifier
from smartpc_tools.driver.process import NodeProcess, free_domain
from support.shapes import box, row

if "smartpc" not in get_packages_with_prefixes():
    pytest.skip("needs the package installed by colcon", allow_module_level=True)


def start(domain, *arguments):
    command = [shutil.which("ros2"), "launch", "--noninteractive", "smartpc", "smartpc.launch.py", *arguments]
    return NodeProcess(command, domain)


def launch(rig, *arguments):
    child = rig.watch(start(rig.domain, *arguments))
    rig.connect(rig.clouds, rig.labels)
    return child


def parameters(rig, *names, node=None):
    return list(map(parameter_value_to_python, rig.call(GetParameters, "get_parameters", node, names=names).values))


def test_segmented_input_on_another_topic(tiny_model):
    best = Classifier(tiny_model, threshold=0)([box()])[0].label
    with Rig("/clusters") as rig:
        child = launch(rig, "topic:=/clusters", f"model:={tiny_model}", f"classes:=[{best}]", "threshold:=0")
        assert column(rig.ask(single(box())), "label") == [best] == parameters(rig, "classes")[0]
        assert rig.stop(child) == 0


@pytest.mark.parametrize("cutter", ["smartpc", "segmenter"])
def test_a_lidar_in_a_namespace_with_a_parameter_file(tmp_path, cutter):
    file = tmp_path / "robot.yaml"
    file.write_text("smartpc:\n  ros__parameters: {smoothing: 0.5, threshold: 0.9, classes: []}\n")
    arguments = [
        "sensor:=velodyne",
        f"separate_segmenter:={str(cutter == 'segmenter').lower()}",
        "namespace:=robot",
        f"params_file:={file}",
        "threshold:=0.25",
    ]
    with Rig("/velodyne_points", "/robot/smartpc") as rig:
        launch(rig, *arguments, "up:=[0, 0, 1.0]", "max_wait:=600", "max_range:=25.0")
        assert parameters(rig, "smoothing", "threshold") == [0.5, 0.25] and rig.diagnosis()["model"] == "street"
        assert parameters(rig, "up", "max_range", node=f"/robot/{cutter}") == [[0, 0, 1], 25]
        scene = [box((0, 0, -1), (20, 20, 0), 20_000), *(cloud + np.array([4, 0, -0.6]) for cloud in row(2, 3))]
        assert len(rig.ask(single(np.concatenate(scene)))["objects"]) == 2


def test_each_namespace_gets_its_own_sections(tiny_model, tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text(
        "/**: {ros__parameters: {treshold: 0.9}}\n"
        "/front/smartpc: {ros__parameters: {smoothing: 0.1}}\n"
        "/rear/smartpc: {ros__parameters: {smoothing: 0.2, threshold: 0.5}}\n"
    )
    with Rig("/front/objects", "/front/smartpc") as rig:
        child = launch(
            rig, "namespace:=front", f"params_file:={file}", f"model:={tiny_model}", "up:=-y", "use_size:=no"
        )
        assert parameters(rig, "smoothing", "threshold", "up", "use_size") == [0.1, -1, [0, -1, 0], False]
        assert "did you mean `threshold`" in child.log
    with start(free_domain(), f"params_file:={file}") as child:
        assert child.process.wait(120) == 1
        assert "/front/smartpc, /rear/smartpc" in child.log


@pytest.fixture
def rviz_that_prints_its_arguments(tmp_path, monkeypatch):
    """Tests have no display."""
    for path in ("share/ament_index/resource_index/packages/rviz2", "share/rviz2/package.xml", "lib/rviz2/rviz2"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).touch(0o755)
    (tmp_path / "lib/rviz2/rviz2").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\n')
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=os.pathsep)
    return lambda: (tmp_path / "arguments").is_file() and (tmp_path / "arguments").read_text()


@pytest.mark.parametrize(("arguments", "frame"), [([], "camera_depth_optical_frame"), (["rviz_frame:=map"], "map")])
def test_without_base_link_rviz_opens_in_the_clouds_frame(tiny_model, rviz_that_prints_its_arguments, arguments, frame):
    with Rig() as rig:
        launch(rig, "rviz:=true", f"model:={tiny_model}", *arguments)
        rig.ask(single(box(), frame_id="camera_depth_optical_frame"))
        assert f"smartpc.rviz -f {frame} " in rig.wait(rviz_that_prints_its_arguments)


def test_a_bag_starts_once_the_node_listens_in_sim_time(tiny_model, tmp_path):
    with Rig() as rig:
        child = launch(rig, f"bag:={tmp_path}", f"model:={tiny_model}")
        assert parameters(rig, "use_sim_time") == [True]
        rig.wait(lambda: "[ros2-2]: process started" in child.log.partition("Listening to")[2])
