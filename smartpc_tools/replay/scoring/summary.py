"""All modes side by side, as tables for the terminal and the report."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from smartpc.io.folders import plain_name
from smartpc.prediction import UNKNOWN
from smartpc.terminal import counted
from smartpc_tools.replay.player import Step
from smartpc_tools.replay.scoring.problems import Problems
from smartpc_tools.replay.scoring.scene_truth import SceneTruth
from smartpc_tools.replay.scoring.scorecard import Scorecard
from smartpc_tools.replay.scoring.tallies import Extremes
from smartpc_tools.replay.scoring.truth import NOTHING, Truth
from smartpc_tools.replay.scoring.worst_frames import JudgedFrame

Table = list[list[str]]  # the first row is the heading
WORST_FRAMES = 6


class Summary:
    def __init__(self, modes: Sequence[str], classes: Sequence[str], truth: Truth) -> None:
        self.cards = {mode: Scorecard(classes) for mode in modes}
        self.first = self.cards[modes[0]]
        self.messages = 0
        self.duration = 0.0
        self._truth = truth
        self._spelling = {plain_name(name): name for name in [*classes, UNKNOWN, NOTHING]}
        self._foreign: dict[str, str] = {}
        self._problems = Problems()
        self._up_sources: Counter[str] = Counter()
        self._start = 0
        self.worst_frames, self._judged = Extremes[JudgedFrame](WORST_FRAMES), set[str]()

    def add(self, step: Step) -> None:
        self._start = self._start if self.messages else step.record.time
        self.messages += 1
        time = (step.record.time - self._start) / 1e9
        self.duration = max(self.duration, time)
        truths = [name and self._class_called(name) for name in self._truth(step)]
        for mode, card in self.cards.items():
            card.add(step.results[mode], truths, time, step.seconds.get(mode))
        if self._truth.in_frame is not None:
            objects = [(self._class_called(name), rows, is_found) for name, rows, is_found in self._truth.in_frame]
            self._judged |= {name for name, _, _ in objects} - {UNKNOWN}
            frame = JudgedFrame.of(step.result, truths, [each[:2] for each in objects if not each[2]], self._judged)
            if frame.errors:
                self.worst_frames.offer(self.messages, frame.errors, frame)
        self._problems.add(step.result.problems)
        if step.result.detections:
            self._up_sources[step.result.orientation.source] += 1

    def finish(self) -> None:
        """Only after the last message is it known which labelled objects were missed."""
        for name in self._truth.missed():
            for card in self.cards.values():
                card.add_missed(self._class_called(name))

    def headline(self) -> str:
        card = self.first
        scored = f", {card.found} with ground truth" if card.confusion else ""
        missed = f"; {counted(card.missed, 'labelled object')} missed" if card.missed else ""
        objects = counted(card.labels.total(), "object")
        return f"{counted(self.messages, 'message')} over {self.duration:.1f} s: {objects}{scored}{missed}"

    def notes(self) -> list[str]:
        sources = "; ".join(f"{source} ({counted(n, 'message')})" for source, n in self._up_sources.most_common())
        return [f"Where up came from: {sources}. To change it, pass --up or --fixed-frame."] if sources else []

    def warnings(self) -> list[str]:
        problems = [f"in {count} of {self.messages} messages: {problem}" for problem, count in self._problems.counts()]
        foreign = ", ".join(sorted(self._foreign.values()))
        lacking = [f"the model lacks these classes, so their objects count as wrong: {foreign}"] if foreign else []
        return problems + self._truth.warnings() + lacking

    def tables(self) -> list[Table]:
        overview = [["adaptation", *self.cards]]
        if self.first.confusion:
            overview.append(self._row("accuracy", "{:.1%}", lambda card: card.accuracy))
            if self.first.missed:
                overview.append(self._row("right among those found", "{:.1%}", lambda card: card.accuracy_of_found))
                overview.append(self._row("missed", "{}", lambda card: card.missed))
            overview.append(self._row("published labels right", "{:.1%}", lambda card: card.right_labels))
            if isinstance(self._truth, SceneTruth):
                overview.append(self._row("false objects", "{}", lambda card: card.false_objects))
                overview.append(self._row("F1 of published labels", "{:.2f}", lambda card: card.published_f1))
        overview.append(self._row("unknown", "{:.1%}", lambda card: card.unknown))
        overview.append(self._row("tracks", "{}", lambda card: card.tracks))
        overview.append(self._row("label flips per track", "{:.2f}", lambda card: card.flips_per_track))
        for percent in (50, 90, 99):
            latencies = (_text("{:.1f}", card.latency(percent) * 1e3) for card in self.cards.values())
            overview.append([f"latency p{percent}, ms", *latencies])
        return [overview, self._by_class()] if self.first.labels else [overview]

    def _by_class(self) -> Table:
        cards = self.cards.values()
        if self.first.confusion:
            rows = [
                [name, str(n), *(f"{card.f1(name):.2f}" for card in cards)] for name, n in self.first.support().items()
            ]
            return [["class", "objects", *(f"F1 {mode}" for mode in self.cards)], *rows]
        names = sum((card.labels for card in cards), Counter[str]()).most_common()
        return [["label", *self.cards], *([name, *(str(card.labels[name]) for card in cards)] for name, _ in names)]

    def _row(self, name: str, style: str, figure: Callable[[Scorecard], float]) -> list[str]:
        return [name, *(_text(style, figure(card)) for card in self.cards.values())]

    def _class_called(self, name: str) -> str:
        plain = plain_name(name)
        return self._spelling.get(plain) or self._foreign.setdefault(plain, name)


def _text(style: str, value: float) -> str:
    return "-" if math.isnan(value) else style.format(value)
