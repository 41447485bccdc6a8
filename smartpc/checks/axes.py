"""A camera's axes that don't match its frame's name. Cameras see only what is ahead, which shows the forward axis."""

import math

import numpy as np

from smartpc.upright import Orientation, is_optical, is_robot_or_world

X, Z = 0, 2
HALF_VIEW = math.radians(70)  # wider than any depth camera's


def may_be_misnamed_optical(frame_id: str, orientation: Orientation) -> bool:
    return is_optical(frame_id) and not _is_up_for_x_forward(orientation)


def check_optical_name(points: np.ndarray, frame_id: str, orientation: Orientation) -> str:
    """This holds for a single object too: no optical frame has points beside or behind the camera."""
    if not may_be_misnamed_optical(frame_id, orientation) or not _looks_along(points, X, instead_of=Z):
        return ""
    return (
        f"The cloud's axes don't match its frame's name: '{frame_id}' is an optical frame, with z forward, but the "
        "points have x forward, as Gazebo's do. Publish them in the frame of the camera's link, or set `up` "
        "(`--up`; [0, 0, 1] for a level camera)."
    )


def check_other_name(points: np.ndarray, frame_id: str, orientation: Orientation) -> str:
    """For a whole view. Where tf or the user gives an up that suits optical axes, the name doesn't matter."""
    if is_optical(frame_id) or is_robot_or_world(frame_id) or not _is_up_for_x_forward(orientation):
        return ""
    if orientation.up is None or orientation.up[Z] < 0.3 or not _looks_along(points, Z, instead_of=X):
        return ""
    return (
        f"The cloud's axes don't match its frame's name: the points have z forward, as in an optical frame, but "
        f"'{frame_id}' is taken to have z up. Publish them in the camera's optical frame, with `optical` in its name, "
        "or set `up` (`--up`; [0, -1, 0] for a level camera)."
    )


def _is_up_for_x_forward(orientation: Orientation) -> bool:
    """Such a camera may look up or down, but is not on its side or its back."""
    up = orientation.up
    return up is not None and math.hypot(up[X], max(up[Z], 0)) > 0.7


def _looks_along(points: np.ndarray, axis: int, instead_of: int) -> bool:
    edge = math.cos(HALF_VIEW) * np.sqrt(np.einsum("na,na->n", points, points))
    ahead, beside = (np.count_nonzero(points[:, each] > edge) / len(points) for each in (axis, instead_of))
    return bool(ahead > 0.98 and beside < 0.7)
