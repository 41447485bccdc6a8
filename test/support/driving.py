"""A simulated robot with a depth camera, and the pipeline that it feeds."""

import numpy as np

from smartpc.frame import Frame
from smartpc.io.depth import deproject
from smartpc.pipeline import Pipeline
from smartpc.settings import Settings
from smartpc.simulation.room import MOUNT, PINHOLE, depth_image
from support.robots import tree

CAMERA = "camera_optical_frame"


class Drive:
    """`error` leads from where the robot truly is to where its odometry says."""

    def __init__(self, world="odom", catches_up=True, **settings):
        self.catches_up = catches_up
        self.poses, self.error, self.stamp = {world: np.eye(4)}, np.eye(4), 0
        settings = {"segmenter": "depth_camera", "device": "cpu"} | settings
        self.pipeline, self._rng = Pipeline(Settings(**settings), tree(self.poses)), np.random.default_rng(0)

    def look(self, pieces, robot, frames=1, seconds=0.1):
        self.poses |= {"base_link": self.error @ robot, CAMERA: self.error @ robot @ MOUNT}
        cloud = deproject(depth_image(pieces, robot, self._rng)[0], PINHOLE)
        for _ in range(frames):
            self.stamp += round(seconds * 1e9)
            result = self.pipeline(Frame(cloud, self.stamp, CAMERA))
        if self.catches_up:
            self.pipeline.catch_up()
        return result

    @property
    def listed(self):
        return self.pipeline.mapper.map.listed()

    @property
    def ids(self):
        return {entry.id: entry.label for entry in self.listed}
