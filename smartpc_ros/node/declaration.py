"""Settings as ROS parameters."""

import dataclasses
from collections.abc import Sequence

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from smartpc.errors import InputError
from smartpc.parameters import P, Rule
from smartpc_ros.parameter_files import unknown_names


def declare_settings(node: Node, kind: type[P]) -> P:
    """Declares every field, and returns what the command line and parameter files made of them."""
    for mistake in unknown_names(kind, node._parameter_overrides):  # a wildcard section may be meant for another node
        node.get_logger().warning(mistake)
    values = {}
    for name, rule in kind.rules().items():
        default = getattr(kind, name)
        try:
            declared = node.declare_parameter(name, default, _descriptor(default, rule))
        except ParameterException as error:
            raise InputError(str(error)) from error
        values[name] = () if declared.value is None else declared.value  # ROS reads [] as no value
    return kind(**values)


def changed_settings(settings: P, parameters: Sequence[Parameter], is_loaded: bool) -> P:
    rules = settings.rules()
    values = {given.name: () if given.value is None else given.value for given in parameters if given.name in rules}
    changed = dataclasses.replace(settings, **values)
    for name in values:
        if is_loaded and not rules[name].live and getattr(changed, name) != getattr(settings, name):
            raise InputError(f"`{name}` is read at configure: deactivate and clean up the node first")
    return changed


def _descriptor(default: object, rule: Rule) -> ParameterDescriptor:
    # The settings check types themselves, and take 1 for 1.0 and [0, 0, 1] for a vector, which rclpy would refuse.
    descriptor = ParameterDescriptor(
        description=rule.description, additional_constraints=", ".join(rule.choices), dynamic_typing=True
    )
    if rule.low is not None and rule.high is not None:
        if isinstance(default, int):
            descriptor.integer_range = [IntegerRange(from_value=int(rule.low), to_value=int(rule.high), step=1)]
        else:
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(rule.low), to_value=float(rule.high))
            ]
    return descriptor
