"""Where the node hears transforms: /tf and /tf_static, and `transforms` for a pose source that doesn't use tf."""

from functools import partial
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from smartpc.transforms import Transforms
from smartpc_ros.sources.kinds import stamp_of
from smartpc_ros.sources.poses import add_transform

DEPTH = 100  # as tf2's listener has


def listen_to_transforms(node: Node, transforms: Transforms) -> list[Any]:
    """Returns the subscriptions."""

    def hear_one(stamped: TransformStamped) -> None:
        add_transform(transforms, stamped, is_static=not stamp_of(stamped.header))

    def hear_tf(is_static: bool, message: Any) -> None:
        for stamped in message.transforms:
            add_transform(transforms, stamped, is_static)

    subscriptions = [node.create_subscription(TransformStamped, "transforms", hear_one, DEPTH)]
    if find_spec("tf2_msgs"):
        from tf2_msgs.msg import TFMessage

        latched = QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        subscriptions.append(node.create_subscription(TFMessage, "/tf", partial(hear_tf, False), DEPTH))
        subscriptions.append(node.create_subscription(TFMessage, "/tf_static", partial(hear_tf, True), latched))
    return subscriptions
