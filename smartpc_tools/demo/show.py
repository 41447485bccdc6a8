"""Drives a simulated robot through a room, and reports what the node makes of its raw depth."""

import statistics
import time
from pathlib import Path

import numpy as np

from smartpc.simulation.room import depth_image, furnish, tour
from smartpc.terminal import format_table
from smartpc_ros.node.map_keeper import PUBLISH_EVERY
from smartpc_tools.demo.picture import save_picture
from smartpc_tools.driver.client import Client
from smartpc_tools.driver.robot import Robot, image_message

RATE = 10  # Hz


def show(model: str, device: str, seconds: int, seed: int, picture: Path) -> None:
    print(f"Starting the node with model {model}. The first start compiles, and takes longer.", flush=True)
    with Client() as client:
        client.start(model=model, device=device, segmenter="depth_camera", max_wait=60.0)
        rng, poses = np.random.default_rng(seed), list(tour(seconds * RATE))
        pieces = furnish(rng)
        depths = [depth_image(pieces, pose, rng)[0] for pose in poses]  # while the node starts
        robot = Robot(client)
        robot.connect()
        print("A robot drives through a room, and sends its depth images.\n\nsecond  latency  in view")
        for second in range(seconds):
            began, latencies = time.perf_counter(), []
            for frame in range(second * RATE, (second + 1) * RATE):
                sent = time.perf_counter()
                record = robot.look(poses[frame], image_message(depths[frame], "16UC1", (frame + 1) * 10**9 // RATE))
                latencies.append(time.perf_counter() - sent)
                client.pause(began + len(latencies) / RATE - time.perf_counter())
            labels = ", ".join(f"{found['label']} {found['score']:.2f}" for found in record["objects"])
            print(f"{second + 1:6}  {statistics.median(latencies) * 1e3:4.0f} ms  {labels}", flush=True)
        client.pause(2 * PUBLISH_EVERY)
        objects = robot.map()
    rows = [
        [str(each["id"]), each["label"], *(f"{x:.2f}" for x in (each["score"], *each["center"][:2]))]
        for each in objects
    ]
    print(f"\nThe map has {len(objects)} objects, and the room {len(pieces)}.\n")
    print(format_table([["id", "label", "score", "x", "y"], *rows], left_columns=2))
    save_picture(objects, pieces, poses, picture)
    print(f"\nSaved the map beside the truth in {picture}")
