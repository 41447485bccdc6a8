import os

import numpy as np

from smartpc import Classifier
from smartpc.caching import MAX_FILES, cached
from smartpc.weights import load_model

CLOUD = np.random.default_rng(0).random((300, 3))


def probabilities(model):
    classifier = Classifier(model, device="cpu")
    assert classifier.engine in ("ONNX Runtime float32", "ONNX Runtime int8")
    return classifier([CLOUD])[0].probabilities


def test_a_cached_export_is_never_stale_or_damaged(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = probabilities(tiny_model)
    exports = list(tmp_path.glob("smartpc/*.onnx"))
    assert exports
    for path in exports:
        path.write_bytes(path.read_bytes()[:-9])
    np.testing.assert_array_equal(probabilities(tiny_model), first)

    changed = load_model(tiny_model)
    changed.network.features.bias.data += 0.001
    assert not np.array_equal(probabilities(changed), first)


def test_it_runs_without_a_cache_folder(tiny_model, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tiny_model))  # a file
    assert np.isfinite(probabilities(tiny_model)).all()


def test_it_runs_with_no_folder_to_write_in(tiny_model, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tiny_model))
    monkeypatch.setattr("tempfile.tempdir", str(tiny_model))
    assert np.isfinite(probabilities(tiny_model)).all()


def test_it_runs_for_a_user_with_no_home(tiny_model, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr("os.getuid", lambda: 2**31 - 7)  # as in a container, a user whom the system doesn't list
    assert np.isfinite(probabilities(tiny_model)).all()


def test_a_full_cache_keeps_what_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for number in range(MAX_FILES):
        cached(f"{number}.bin", lambda: b"old")
        os.utime(tmp_path / "smartpc" / f"{number}.bin", (number, number))
    cached("0.bin", bytes)
    cached("another.bin", bytes)
    assert [cached(f"{number}.bin", lambda: b"new") for number in (0, 1)] == [b"old", b"new"]
