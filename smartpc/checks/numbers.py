"""Coordinates that are not metres from the sensor: a wrong byte order, a wrong unit, or a distant origin."""

import numpy as np

from smartpc.segmentation.settings import SegmenterSettings

BYTE_ORDER = (
    "The coordinates make sense only with their bytes reversed, so the byte order flag (`is_bigendian`) is wrong. "
    "Correct it where the cloud is made."
)
MILLIMETRES = "The cloud seems to be in millimetres. Scale it to metres."

# Metres within which such a sensor all but always has some of its points.
NEAR = {"depth_camera": 12.0, "lidar": 45.0}
WIDEST_VIEW = 10  # times NEAR


def check_byte_order(points: np.ndarray) -> str:
    """Reversing a number's bytes puts its last digits in the exponent."""
    return BYTE_ORDER if _absurd_share(points) > 0.5 and _absurd_share(points.byteswap()) < 0.05 else ""


def check_distance(points: np.ndarray, frame_id: str, settings: SegmenterSettings, is_sensor_known: bool) -> str:
    """`points` are a raw cloud's, measured from the sensor, or from the origin where the sensor is unknown."""
    limit = max(NEAR[settings.preset], settings.max_range / 2) / (1 if is_sensor_known else 4)
    if np.count_nonzero(np.square(points) @ np.ones(3) <= limit**2) > len(points) // 20:
        return ""
    if np.linalg.norm(np.subtract(*np.percentile(points, [95, 5], axis=0))) > WIDEST_VIEW * NEAR[settings.preset]:
        return MILLIMETRES
    return (
        f"The cloud is far from the origin of its frame '{frame_id}', as in a world frame, and tf shows no robot near "
        "it. Range is measured from the sensor: publish tf from that frame to base_link, or send the cloud in the "
        "sensor's own frame."
    )


def _absurd_share(points: np.ndarray) -> float:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(points[points != 0])
        return np.count_nonzero((sizes < 1e-7) | (sizes > 1e8)) / max(sizes.size, 1)
