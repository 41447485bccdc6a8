"""The nodes' parameters from a ROS parameter file and the command line, for the launch file and replay alike."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from smartpc.errors import InputError
from smartpc.input_settings import InputSettings
from smartpc.parameters import Parameters
from smartpc.segmentation.settings import PRESET_MODELS, SegmenterSettings, SegmenterTuning
from smartpc.settings import NO_SEGMENTER, Settings

NODES: dict[str, type[Parameters]] = {"smartpc": Settings, "segmenter": SegmenterSettings}
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
INHERITED = ("up", "fixed_frame")  # the segmenter takes the classifier's, unless it has its own


@dataclass(frozen=True)
class _Section:
    pattern: str  # such as /front/smartpc or /**
    values: dict[str, Any]

    @property
    def namespace(self) -> str:
        """Empty at the root, and where there are only wildcards."""
        return re.sub(r"/\*+", "", self.pattern.rpartition("/")[0])

    @property
    def is_everywhere(self) -> bool:
        return self.pattern.startswith("/*") and not self.namespace

    @property
    def is_shared(self) -> bool:
        """With nodes that are not ours."""
        return self.pattern.endswith("*")

    def addresses(self, node: str) -> bool:
        return fnmatchcase(node, self.pattern.rpartition("/")[2])

    def applies_in(self, namespace: str) -> bool:
        as_ros_matches = re.escape(self.pattern).replace(r"/\*\*", r"(/\w+)*").replace(r"/\*", r"/\w+")
        matches = any(re.fullmatch(as_ros_matches, f"{namespace}/{node}") for node in NODES)
        return matches or self.is_everywhere or self.namespace == namespace


class ParameterFile:
    """The sections for the nodes of one namespace: `namespace` if it is known, else the one that holds `topic`.

    ROS silently skips a section that lacks the node's namespace. Here a file that names no namespace serves all.
    """

    def __init__(self, path: str | Path | None, namespace: str = "", topic: str = "") -> None:
        self._path = path
        self._sections = self._choose(self._read(Path(path).expanduser()), namespace, topic) if path else []

    def values(self, node: str) -> dict[str, Any]:
        """A later section wins, as in ROS."""
        return {name: value for section in self._sections for name, value in _values(section, node).items()}

    def check(self, node: str) -> list[str]:
        """Raises InputError for an unknown name under the node's own. One under a wildcard only gives a warning."""
        warnings = []
        for section in self._sections:
            for mistake in unknown_names(NODES[node], _values(section, node)):
                if not section.is_shared:
                    raise InputError(f"{self._path}: {mistake}")
                warnings.append(f"{self._path}: {mistake}")
        return warnings

    def _read(self, path: Path) -> list[_Section]:
        try:
            sections = list(_sections(yaml.safe_load(path.read_bytes())))
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
        if not (ours := [section for section in sections if any(map(section.addresses, NODES))]):
            raise InputError(f"{path} has no `ros__parameters` under {', '.join(NODES)} or /**")
        return ours

    def _choose(self, sections: list[_Section], namespace: str, topic: str) -> list[_Section]:
        placed = [section for section in sections if not section.is_everywhere and _is_meant_for_us(section)]
        named = {section.namespace for section in placed}
        around_topic = [each for each in named if topic.startswith(f"{each}/") and (each or topic.count("/") == 1)]
        listed = ", ".join(section.pattern for section in placed)
        if namespace:
            namespace = namespace.rstrip("/")
        elif around_topic or len(named) < 2:
            namespace = max(around_topic or named, key=len, default="")
        else:
            raise InputError(f"{self._path} has sections for several nodes ({listed}), and it is unclear whose apply")
        homes = {namespace, ""} if named == {""} else {namespace}
        if not (chosen := [section for section in sections if any(map(section.applies_in, homes))]):
            raise InputError(f"{self._path} has no section for the namespace {namespace or '/'}, only {listed}")
        return chosen


def node_parameters(
    file: ParameterFile, given: Mapping[str, Any], is_separate: bool = False
) -> dict[str, dict[str, Any]]:
    """By node, what is set: `given` overrides the file. The values are not yet checked, and unknown names stay.

    Unless the segmenter `is_separate`, the classifier does its work, and takes its section of the file too.
    """
    classifier = file.values("smartpc") | dict(given)
    if (preset := classifier.get("segmenter", NO_SEGMENTER)) == NO_SEGMENTER:
        return {"smartpc": classifier}
    own = {name: value for name, value in file.values("segmenter").items() if value or name not in INHERITED}
    if not is_separate:
        own.pop("preset", None)
        return {"smartpc": classifier | own | dict(given)}
    inherited = [name for name in SegmenterTuning.rules() if name in INHERITED or name not in InputSettings.rules()]
    segmenter = {name: classifier[name] for name in inherited if name in classifier} | own | {"preset": preset}
    segmenter |= {name: value for name, value in given.items() if name in SegmenterTuning.rules()}
    if "reliability" in given:  # it describes the sensor's topic
        del classifier["reliability"]
    model = classifier.get("model") or PRESET_MODELS.get(preset, "")
    return {"smartpc": classifier | {"segmenter": NO_SEGMENTER, "model": model}, "segmenter": segmenter}


def unknown_names(kind: type[Parameters], names: Iterable[str]) -> Iterator[str]:
    """A message for each."""
    for name in names:
        if name not in kind.rules() and not name.startswith(ROS_OWN):
            close = difflib.get_close_matches(name, kind.rules(), n=1)
            yield f"there is no parameter `{name}`" + (f"; did you mean `{close[0]}`?" if close else "")


def _values(section: _Section, node: str) -> dict[str, Any]:
    """Under a wildcard, the other node's parameters are left out."""
    if not section.addresses(node):
        return {}
    others = _all_names() - NODES[node].rules().keys() if section.is_shared else ()
    return {name: value for name, value in section.values.items() if name not in others}


def _is_meant_for_us(section: _Section) -> bool:
    return not section.is_shared or not _all_names().isdisjoint(section.values)


def _all_names() -> set[str]:
    return {name for kind in NODES.values() for name in kind.rules()}


def _sections(tree: Any, pattern: str = "") -> Iterator[_Section]:
    if isinstance(tree, dict):
        for key, branch in tree.items():
            if key == "ros__parameters" and isinstance(branch, dict):
                yield _Section(pattern, {str(name): value for name, value in branch.items() if value is not None})
            else:
                yield from _sections(branch, f"{pattern}/{str(key).strip('/')}")
