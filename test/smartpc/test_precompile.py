import subprocess
import sys
from pathlib import Path

import numpy as np

from smartpc import Classifier, precompile
from smartpc.mapping.sight import _range_image
from smartpc.preprocess.batch import clean_and_normalize

START = """
import sys
from smartpc.pipeline import Pipeline
from smartpc.precompile import prepare_first_start
from smartpc.settings import Settings
settings = Settings(model=sys.argv[1], device="cpu")
prepare_first_start(settings)
pipeline = Pipeline(settings)
pipeline.warm_up()
print(pipeline.classifier.engine, "torch" in sys.modules, "scipy.linalg" in sys.modules)
"""
DRIVE = """
import gc, sys
sys.path.insert(0, sys.argv[1])
from numba.core.dispatcher import Dispatcher
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import robot_at
from smartpc_ros.markers import serialise_markers
from support.driving import Drive

def loaded():
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {f"{each.__name__}{signature}" for each in kernels for signature in each.signatures}

drive, pieces = Drive(), [Piece("chair", 2.0, 0.5, 30), Piece("table", 2.4, -0.9, 10)]
drive.pipeline.warm_up()
before = loaded()
for step in range(6):
    serialise_markers(drive.look(pieces, robot_at(0.1 * step, 0, 0), 3), [], 1)
print(len(drive.listed), sorted(loaded() - before))
"""


def test_it_compiles_the_very_signatures_that_a_frame_needs(tiny_model):
    Classifier(tiny_model, "none", "cpu")([np.random.default_rng(0).random((50, 3))])
    precompile.work("kernels")
    assert len(clean_and_normalize.signatures) == 1 and _range_image.signatures


def test_even_the_first_start_on_a_cpu_runs_without_torch_or_scipy(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", START, tiny_model], capture_output=True, text=True, check=True)
    assert done.stdout == f"{Classifier(tiny_model, device='cpu').engine} False False\n"


def test_no_frame_waits_for_a_kernel_once_the_pipeline_is_warm():
    tests = str(Path(__file__).parents[1])
    done = subprocess.run([sys.executable, "-c", DRIVE, tests], capture_output=True, text=True, check=True)
    assert done.stdout == "2 []\n"
