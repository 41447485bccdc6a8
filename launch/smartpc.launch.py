"""The node, and on request RViz, a bag to play, and a segmenter in a process of its own."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from launch import Action, LaunchContext, LaunchDescription
from smartpc.settings import Settings
from smartpc_ros.drivers import DRIVERS
from smartpc_ros.parameter_files import NODES, ParameterFile, node_parameters
from smartpc_ros.view_frame import announced_frame

CONFIG = get_package_share_path("smartpc") / "config"
SWITCH = ["true", "false"]
PARAMETERS = Settings.rules()


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "sensor", default_value="none", choices=["none", *DRIVERS], description="Sets topic and segmenter."
            ),
            DeclareLaunchArgument("topic", default_value="", description="The input. Empty: objects, or points."),
            DeclareLaunchArgument(
                "separate_segmenter", default_value="false", choices=SWITCH, description="As a node of its own."
            ),
            DeclareLaunchArgument("namespace", default_value="", description="For the nodes and their topics."),
            DeclareLaunchArgument("params_file", default_value="", description="Such as config/smartpc.yaml."),
            DeclareLaunchArgument("rviz", default_value="false", choices=SWITCH, description="Start RViz."),
            DeclareLaunchArgument("rviz_frame", default_value="", description="Its fixed frame. Empty: automatic."),
            DeclareLaunchArgument("bag", default_value="", description="A bag to play once, in sim time."),
            DeclareLaunchArgument("use_sim_time", default_value="false", choices=SWITCH, description="Follow /clock."),
            *(
                DeclareLaunchArgument(name, default_value="", description=f"(Parameter.) {rule.description}")
                for name, rule in PARAMETERS.items()
            ),
            OpaqueFunction(function=_actions),
        ]
    )


def _actions(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    arguments, topic = {name: given[name] for name in PARAMETERS if given[name]}, given["topic"]
    if driver := DRIVERS.get(given["sensor"]):
        arguments, topic = {"segmenter": driver.segmenter} | arguments, topic or driver.topic
    file = ParameterFile(given["params_file"], _namespace(given), topic="/objects")
    values = node_parameters(file, arguments, given["separate_segmenter"] == "true")
    is_cut = "segmenter" in values or Settings.among(values["smartpc"]).cuts_scenes
    objects, points = ("", topic) if is_cut else (topic, "")
    classifier = _node(given, "classifier_node", "smartpc", values["smartpc"], {"objects": objects, "points": points})
    actions = [*(_show(given, classifier, objects) if given["rviz"] == "true" else []), classifier]
    if "segmenter" in values:
        actions.append(_node(given, "segmenter_node", "segmenter", values["segmenter"], {"points": points}))
    if given["bag"]:
        actions.append(_play_when_listening(classifier, given["bag"]))
    return actions


def _node(given: Mapping[str, str], executable: str, name: str, values: dict[str, Any], topics: dict[str, str]) -> Node:
    settings = NODES[name].among(values)
    typed = {key: getattr(settings, key) if key in settings.rules() else value for key, value in values.items()}
    parameters = {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in (typed | _sim_time(given)).items()
        if value not in ([], ())  # launch refuses an empty list
    }
    return Node(
        package="smartpc",
        executable=executable,
        name=name,
        namespace=given["namespace"],
        parameters=[parameters],
        remappings=[(default, topic) for default, topic in topics.items() if topic],
        output="screen",
        on_exit=Shutdown(),
    )


def _show(given: Mapping[str, str], classifier: Node, objects: str) -> list[Action]:
    """RViz shows nothing in a fixed frame that tf doesn't join to the cloud's, so by default it waits for a cloud."""
    get_package_share_path("rviz2")  # were it found missing later, launch would fail and leave the nodes running
    given = dict(given)  # an enclosing group's configuration is gone by the time that a cloud comes

    def rviz(frame: str) -> Node:
        return Node(
            package="rviz2",
            executable="rviz2",
            namespace=_namespace(given),
            arguments=["-d", str(CONFIG / "smartpc.rviz"), "-f", frame],
            parameters=[_sim_time(given)],
            remappings=[("objects", objects or "objects")],
        )

    if given["rviz_frame"]:
        return [rviz(given["rviz_frame"])]
    when_announced = _once_logged(classifier, lambda log: rviz(frame) if (frame := announced_frame(log)) else None)
    return [LogInfo(msg="RViz will open when the first cloud arrives. With rviz_frame:= it opens now."), when_announced]


def _namespace(given: Mapping[str, str]) -> str:
    """In full, with any that an enclosing launch file has pushed. Empty if there is none."""
    return make_namespace_absolute(prefix_namespace(given.get("ros_namespace"), given["namespace"] or None)) or ""


def _sim_time(given: Mapping[str, str]) -> dict[str, bool]:
    return {"use_sim_time": True} if given["bag"] or given["use_sim_time"] == "true" else {}


def _play_when_listening(classifier: Node, bag: str) -> Action:
    """A short bag would otherwise be over before the model has loaded."""
    path = str(Path(bag).expanduser().resolve(strict=True))
    player = ExecuteProcess(cmd=["ros2", "bag", "play", path, "--clock", "--delay", "1"], output="screen")
    return _once_logged(classifier, lambda log: player if "Listening to" in log else None)


def _once_logged(node: Node, react: Callable[[str], Action | None]) -> Action:
    """Runs the first action that `react` makes of the node's log."""
    done = None

    def on_log(event: Any) -> Action | None:
        nonlocal done
        if done:
            return None
        done = react(event.text.decode(errors="replace"))
        return done

    return RegisterEventHandler(OnProcessIO(target_action=node, on_stdout=on_log, on_stderr=on_log))
