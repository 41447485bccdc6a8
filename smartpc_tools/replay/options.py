"""Settings for a replay: the node's parameter file, then the command line."""

from argparse import Namespace

from smartpc.settings import NO_SEGMENTER, Settings
from smartpc_ros.parameter_files import ParameterFile, node_parameters
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.sensor import choose_sensor
from smartpc_tools.replay.topics import Topic, choose_topic


def choose_settings(args: Namespace, bag: Bag) -> tuple[Topic, Settings, list[str]]:
    """The last item is for the user: warnings, and what was chosen and why."""
    given = {name: value for name, value in vars(args).items() if name in Settings.rules() and value is not None}
    given.pop("adaptation", None)  # it may list several modes
    topic = choose_topic(bag, args.topic, args.mask_topic or "")
    file = ParameterFile(args.params, topic=topic.name)
    in_file = file.values("smartpc")
    named = in_file.get("segmenter", NO_SEGMENTER)
    is_raw = bool(args.segment) or named != NO_SEGMENTER
    warnings = file.check("smartpc") + (file.check("segmenter") if is_raw else [])
    notes = [f"warning: {warning}" for warning in dict.fromkeys(warnings)]
    if args.segment:
        preset = file.values("segmenter").get("preset") if named == NO_SEGMENTER else named
        given["segmenter"], explanation = choose_sensor(args, bag, topic, preset, in_file.get("model"))
        notes.append(explanation)
    return (
        topic,
        Settings.among(node_parameters(file, given | {"mapping": True} if args.map else given)["smartpc"]),
        notes,
    )
