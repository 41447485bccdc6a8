PYTHON ?= python3
# Not the newest Python: ONNX Runtime, Open3D, h5py and the ROS wheels have no build for it yet.
VENV_PYTHON ?= $(or $(shell command -v python$(file <.python-version)),$(PYTHON))
HUMBLE_PYTHON ?= python3.10
JAZZY_PYTHON ?= python3.12
REHEARSAL ?= .rehearsal
BIN := .venv/bin
READY := .venv/.ready
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint open3d wheel-check rehearse rehearse-humble rehearse-jazzy gpu

demo: $(READY)
	$(BIN)/smartpc demo

test: lint open3d
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Open3D's wheel needs system libraries, which a desktop has and a server may not.
open3d: $(READY)
	$(BIN)/python -c "import open3d" 2>/dev/null || \
	  { $(SUDO) apt-get update -qq; $(SUDO) apt-get install -y -qq libusb-1.0-0 libgl1 libegl1 libgfortran5; }

wheel-check: $(READY)
	.ci/check-wheel $(BIN)/python

# The robot install of docs/install.md. It downloads several GB, so `make test` leaves it out.
rehearse: rehearse-humble rehearse-jazzy

rehearse-humble:
	.ci/robot/rehearse humble $(HUMBLE_PYTHON) $(REHEARSAL)

rehearse-jazzy:
	.ci/robot/rehearse jazzy $(JAZZY_PYTHON) $(REHEARSAL)

# Uses $(PYTHON) as it is, so that a machine's own CUDA build of torch is the one tested.
gpu:
	$(PYTHON) -c "import smartpc.runtime as runtime; runtime.choose_device('cuda')"
	PYTHONPATH=.:$$PYTHONPATH $(PYTHON) -m unittest discover -s test/gpu -v
	$(PYTHON) -m smartpc_tools.cli bench --device cuda --only classifier paper node $(if $(YARDSTICK),--yardstick $(YARDSTICK))

$(READY): requirements-dev.txt setup.py .python-version
	$(VENV_PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
