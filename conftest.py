import os

# Before torch loads. Beside any busy process, its spinning threads would make the tests crawl.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if "PYTEST_XDIST_WORKER" in os.environ:  # the other cores are taken
    os.environ.setdefault("OMP_NUM_THREADS", "1")
