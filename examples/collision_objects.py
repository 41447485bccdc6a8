"""Keeps a MoveIt collision object of spheres for each object in view: `python3 collision_objects.py`."""

import numpy as np
import rclpy
from geometry_msgs.msg import Point, Pose
from sensor_msgs.msg import PointCloud2
from shape_msgs.msg import SolidPrimitive

from smartpc_ros.clouds import decode

MARGIN = 0.05  # metres added to each radius, since a skeleton misses part of what the sensor didn't see


def shapes_by_object(skeletons: PointCloud2) -> dict[str, tuple[list[SolidPrimitive], list[Pose]]]:
    spheres, shapes = decode(skeletons).ravel(), {}
    for number in np.unique(spheres["id"]) if spheres.size else ():
        own = spheres[spheres["id"] == number][["x", "y", "z", "radius"]].tolist()
        primitives = [SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[radius + MARGIN]) for *_, radius in own]
        shapes[f"smartpc_{number}"] = primitives, [Pose(position=Point(x=x, y=y, z=z)) for x, y, z, _ in own]
    return shapes


def main() -> None:
    from moveit_msgs.msg import CollisionObject

    rclpy.init()
    node, known = rclpy.create_node("collision_objects"), set()
    scene = node.create_publisher(CollisionObject, "collision_object", 1000)

    def update(skeletons: PointCloud2) -> None:
        shapes = shapes_by_object(skeletons)
        for name, (primitives, poses) in shapes.items():  # adding an object again replaces it
            scene.publish(
                CollisionObject(header=skeletons.header, id=name, primitives=primitives, primitive_poses=poses)
            )
        for name in known - shapes.keys():
            scene.publish(CollisionObject(header=skeletons.header, id=name, operation=CollisionObject.REMOVE))
        known.clear()
        known.update(shapes)

    node.create_subscription(PointCloud2, "smartpc/skeletons", update, 1)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
