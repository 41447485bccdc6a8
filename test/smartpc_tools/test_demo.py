import subprocess
import sys

import numpy as np
import pytest
from matplotlib.image import imread

from smartpc_ros.node import has_ros
from smartpc_tools.cli import main


@pytest.mark.skipif(not has_ros(), reason="needs rclpy")
def test_it_maps_the_room_draws_it_and_ends(tmp_path):
    command = [sys.executable, "-m", "smartpc_tools.cli", "demo", "--seconds", "4"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    mapped = [line.split()[1] for line in done.stdout.partition("id  label")[2].splitlines()[1:] if line[:1].isdigit()]
    assert {"chair", "table", "sofa"} <= set(mapped) and len(mapped) <= 9
    coloured = np.ptp(imread(tmp_path / "demo.png")[..., :3], axis=2) > 0.1  # walls and text are grey
    assert coloured.mean() > 0.02


def test_an_unwritable_picture_is_refused_before_the_run(tmp_path, capsys):
    assert main(["demo", "--picture", str(tmp_path / "absent" / "demo.png")]) == 1
    assert "--picture" in capsys.readouterr().err
