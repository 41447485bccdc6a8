"""The very first start compiles kernels and exports the network. Other processes do that, side by side.

So it takes less time, and the node itself holds neither torch nor the compiler's memory.
"""

import gc
import subprocess
import sys

from smartpc.caching import is_first_time, source_fingerprint
from smartpc.runtime import has_gpu_driver
from smartpc.settings import Settings

COMPILED = "io", "preprocess", "segmentation", "tracking", "mapping", "adaptation"  # the packages that have kernels


def prepare_first_start(settings: Settings) -> None:
    """Should a process fail, its work is done on first use as ever."""
    source = source_fingerprint(*COMPILED, "network", "engines")
    jobs = [["kernels"], *[["segmenter"]] * settings.cuts_scenes]
    jobs += [["export", settings.model, settings.precision]] * (settings.device == "cpu" or not has_gpu_driver())
    commands = [[sys.executable, "-m", __name__, *job] for job in jobs if is_first_time(repr((__file__, source, job)))]
    for process in [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]:
        process.wait()


def work(job: str, model: str = "", precision: str = "") -> None:
    import numpy as np

    from smartpc.classifier import Classifier
    from smartpc.mapping import mapper
    from smartpc.pipeline import warm_up_kernels
    from smartpc.preprocess import Preprocessing, Preprocessor
    from smartpc.segmentation import segmenter

    if job == "kernels":
        preprocess = Preprocessor(Preprocessing(even_density=True), 4, 4, placement_input=True)
        for kind in np.float32, np.float64:
            preprocess([np.random.default_rng(0).random((50, 3)).astype(kind)]).points_in_input()
        warm_up_kernels()
        mapper.warm_up()
    elif job == "segmenter":
        segmenter.warm_up()
    else:
        Classifier(model, "none", "cpu", precision)


if __name__ == "__main__":
    gc.disable()  # collecting takes a tenth of the time
    work(*sys.argv[1:])
    gc.freeze()  # and more at exit
