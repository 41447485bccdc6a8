"""Sends Nav2 to the nearest chair on the map: `python3 goal_beside_chair.py`. It needs odometry on `odom`."""

import json
import math
import sys

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import String

CLEARANCE = 0.5  # metres from the chair's edge


def goal_beside(chair: dict, x: float, y: float) -> PoseStamped:
    """Facing it, on the side of the robot at (x, y)."""
    heading = math.atan2(chair["center"][1] - y, chair["center"][0] - x)
    distance, goal = math.hypot(*chair["size"][:2]) / 2 + CLEARANCE, PoseStamped()
    goal.pose.position.x = chair["center"][0] - distance * math.cos(heading)
    goal.pose.position.y = chair["center"][1] - distance * math.sin(heading)
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return goal


def main() -> None:
    rclpy.init()
    node, heard = rclpy.create_node("goal_beside_chair"), {}
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(String, "smartpc/map", lambda text: heard.update(map=json.loads(text.data)), latched)
    node.create_subscription(Odometry, "odom", lambda odometry: heard.update(robot=odometry), qos_profile_sensor_data)
    goals, chairs = node.create_publisher(PoseStamped, "goal_pose", 1), []
    node.get_logger().info("Waiting for a chair on the map, for odometry and for Nav2")
    while not (chairs and "robot" in heard and goals.get_subscription_count()):
        rclpy.spin_once(node, timeout_sec=0.1)
        chairs = [each for each in heard.get("map", {}).get("objects", []) if each["label"] == "chair"]

    robot, frame_id = heard["robot"].pose.pose.position, heard["map"]["frame_id"]
    if frame_id != heard["robot"].header.frame_id:
        sys.exit(f"The map is in {frame_id}, and the odometry in {heard['robot'].header.frame_id}")
    nearest = min(chairs, key=lambda chair: math.dist(chair["center"][:2], (robot.x, robot.y)))
    goal = goal_beside(nearest, robot.x, robot.y)
    goal.header.frame_id, goal.header.stamp = frame_id, heard["robot"].header.stamp
    goals.publish(goal)
    goals.wait_for_all_acked(Duration(seconds=5))
    node.get_logger().info(f"Going to chair {nearest['id']}")


if __name__ == "__main__":
    main()
