"""The tables that `smartpc bench` prints."""

import resource
import runpy
from pathlib import Path

from smartpc import SHIPPED_MODELS, Classifier
from smartpc.errors import InputError
from smartpc.runtime import choose_device
from smartpc.terminal import format_table
from smartpc_ros.node import NO_ROS, has_ros
from smartpc_tools.bench.classifier import Timing, paper_size_model, time_classifier

# Objects a frame, and points an object.
ONE, SIXTEEN = (1, 1024), (16, 1024)
SIZES = [(1, 50), ONE, (1, 10_000), (1, 100_000), (1, 300_000), (4, 1024), SIXTEEN, (64, 1024), (200, 1024)]
FRAME_SIZES = [(1, 50), (10, 2000), (200, 1024), (1, 300_000)]
PAPER_VIEWS = 48
COLUMNS = ["model", "objects", "points", "ms p50/p99", "prepare", "predict"]
COLUMNS += ["objects/s", "array MB", "Y, ms", "Y / each"]


class Suite:
    def __init__(self, model: str, device: str, seconds: float, yardstick: Path | None) -> None:
        self._model, self._device, self._seconds = model, str(choose_device(device)), seconds
        self._yardstick = runpy.run_path(str(yardstick)).get("seconds_per_object") if yardstick else None
        if yardstick and not self._yardstick:
            raise InputError(f"{yardstick} defines no seconds_per_object")

    def classifier(self) -> str:
        rows = [COLUMNS]
        for model in dict.fromkeys([self._model, *SHIPPED_MODELS]):
            classifier = Classifier(model, device=self._device)
            for size in SIZES if model == self._model else (ONE, SIXTEEN):
                rows.append(_row(model, time_classifier(classifier, *size, self._seconds), self._baseline_ms()))
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        title = f"Classifier on {self._device}, {classifier.engine}; the process peaked at {peak_mb:.0f} MB"
        return _section(title, None, rows)

    def paper(self) -> str:
        rows, model = [COLUMNS], paper_size_model()
        for mode, views in (("stream", 0), (f"bn:views={PAPER_VIEWS}", PAPER_VIEWS)):
            classifier = Classifier(model, mode, self._device)
            timing = time_classifier(classifier, *ONE, self._seconds)
            rows.append(_row(f"{mode}, {classifier.engine}", timing, self._baseline_ms(views)))
        return _section(f"The paper-size network on {self._device}; Y takes as many views as the mode", None, rows)

    def segment(self) -> str:
        from smartpc_tools.bench.segmenter import bench_segmenter

        jobs = [head for job in ("segmenting", "moving frame", "still frame") for head in (f"{job}, ms", "ratio")]
        rows = [["sensor", "points", "objects", "Open3D, ms", *jobs]]
        for each in bench_segmenter(self._seconds):
            times = [
                cell
                for ms in (each.ms, each.moving_ms, each.still_ms)
                for cell in (f"{ms:.1f}", _ratio(each.open3d_ms, ms))
            ]
            rows.append([each.sensor, str(each.points), str(each.objects), f"{each.open3d_ms:.1f}", *times])
        return _section("The segmenter, against Open3D's voxel grid, plane and DBSCAN", None, rows)

    def map(self) -> str:
        from smartpc_tools.bench.mapping import bench_map

        rows, baseline = [["job", "ms", "in Y"]], self._baseline_ms()
        for job, ms in bench_map(self._seconds).items():
            rows.append([job, f"{ms:.1f}", f"{ms / baseline:.2f}" if baseline else "-"])
        return _section("The map and teaching, with the default model", baseline, rows)

    def node(self) -> str:
        if not has_ros():
            return f"The node was not timed. {NO_ROS}"
        from smartpc_tools.bench.node import IMAGE_RATE, bench_node

        baseline = self._baseline_ms()
        figures = bench_node(FRAME_SIZES, self._seconds, self._model)
        rows = [["objects", "points", "shape", "ms p50/p99", "Y / p50", "Y / p99"]]
        for each in figures.latencies:
            times = each.p50_ms, each.p99_ms
            scene = str(each.objects), str(each.points), "still" if each.is_still else "changing"
            rows.append([*scene, _pair(times), *(_ratio(baseline, ms) for ms in times)])
        return (
            f"{_section('The node, from publishing a cloud to receiving its markers', baseline, rows)}\n"
            f"640 x 480 clouds sent at {IMAGE_RATE} Hz: {figures.image_rate_hz:.1f} Hz, "
            f"{figures.images_dropped} dropped\n"
            f"First label after {figures.first_label_s:.1f} s; {figures.memory_mb:.0f} MB; "
            f"{figures.idle_cpu_percent:.1f}% of a core when idle"
        )

    def replay(self) -> str:
        from smartpc_tools.bench.replay import bench_replay

        rows = [["objects", "points", "ms p50/p99", "times real time"]]
        for objects, points in FRAME_SIZES:
            frames = max(3, round(self._seconds * 1e6 / (objects * max(points, 2000)) / 10) * 2)
            figures = bench_replay(objects, points, min(frames, 500), self._model)
            times = _pair((figures.p50_ms, figures.p99_ms))
            rows.append([str(objects), str(points), times, f"{figures.times_real_time:.1f}"])
        return _section("Replay of a 10 Hz bag", None, rows)

    def _baseline_ms(self, views: int = 0) -> float | None:
        """Measured afresh beside each table or row, since a shared machine's speed wanders."""
        if self._yardstick is None:
            return None
        return 1e3 * self._yardstick(views, self._device, 3 if views and self._device == "cpu" else 15)


def _row(name: str, timing: Timing, baseline: float | None) -> list[str]:
    each = timing.total[0] / timing.objects
    times = map(_pair, (timing.total, timing.prepare, timing.predict))
    sizes = str(timing.objects), str(timing.points)
    against = f"{baseline:.1f}" if baseline else "-", _ratio(baseline, each)
    return [name, *sizes, *times, f"{1e3 / each:.0f}", f"{timing.array_mb:.1f}", *against]


def _section(title: str, baseline: float | None, rows: list[list[str]]) -> str:
    return title + (f"; yardstick Y = {baseline:.2f} ms" if baseline else "") + "\n" + format_table(rows)


def _pair(times: tuple[float, float]) -> str:
    return "{:.2f} / {:.2f}".format(*times)


def _ratio(baseline: float | None, milliseconds: float) -> str:
    return f"{baseline / milliseconds:.1f}" if baseline else "-"
