import subprocess
import sys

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


def test_it_compiles_the_very_signatures_that_a_frame_needs(tiny_model):
    Classifier(tiny_model, "none", "cpu")([np.random.default_rng(0).random((50, 3))])
    precompile.work("kernels")
    assert len(clean_and_normalize.signatures) == 1 and _range_image.signatures


def test_even_the_first_start_on_a_cpu_runs_without_torch_or_scipy(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", START, tiny_model], capture_output=True, text=True, check=True)
    assert done.stdout == f"{Classifier(tiny_model, device='cpu').engine} False False\n"
