"""A result as a vision_msgs/Detection3DArray."""

from collections.abc import Sequence

import numpy as np
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from smartpc.result import Detection, Result
from smartpc.transforms import quaternion_of


def detections_message(result: Result, header: Header, classes: Sequence[str], top: int) -> Detection3DArray:
    detections = [_detection(detection, header, classes, top) for detection in result.detections]
    return Detection3DArray(header=header, detections=detections)


def _detection(detection: Detection, header: Header, classes: Sequence[str], top: int) -> Detection3D:
    message = Detection3D(header=header, id=str(detection.id))
    box, pose, size = detection.prediction, message.bbox.center, message.bbox.size
    # tolist() matters: rclpy serialises anything but a Python float as garbage.
    pose.position.x, pose.position.y, pose.position.z = box.center.tolist()
    turn = pose.orientation
    turn.x, turn.y, turn.z, turn.w = quaternion_of(box.rotation)
    size.x, size.y, size.z = box.size.tolist()

    # The first is always the label on ~/labels, even when that is "unknown".
    ranked = {detection.label: detection.score}
    for index in np.argsort(-detection.scores)[:top]:
        if detection.scores[index] > 0:
            ranked.setdefault(classes[index], float(detection.scores[index]))
    for label, score in list(ranked.items())[:top]:
        hypothesis = ObjectHypothesisWithPose()
        hypothesis.hypothesis.class_id, hypothesis.hypothesis.score, hypothesis.pose.pose = label, score, pose
        message.results.append(hypothesis)
    return message
