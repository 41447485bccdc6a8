"""What a sensor sees of boxes on a floor. Views are in metres, from the sensor, along the world's axes."""

from smartpc.simulation.boxes import camera_rays, cast, lidar_rays

# A box is its low and high corner. The floor is z = 0.
CRATES = [((1.6, -0.7, 0), (2.0, -0.3, 0.6)), ((2.1, 0.2, 0), (2.6, 0.6, 0.9))]
TRAFFIC = [((5, 3, 0), (9, 4.8, 1.5)), ((-12, -5, 0), (-7.5, -3, 1.9)), ((4, -6, 0), (4.4, -5.6, 3.5))]


def wall(x):
    return (x, -30, 0), (x + 0.1, 30, 6)


def room(length, width, height):
    x, y = length / 2, width / 2
    sides = [((at, -y, 0), (at, y, height)) for at in (-x, x)] + [((-x, at, 0), (x, at, height)) for at in (-y, y)]
    return [*sides, ((-x, -y, height), (x, y, height))]


def camera_view(boxes, height=1.2, pitch=25, columns=160):
    """Of a camera that looks along x and down."""
    return cast(boxes, height, camera_rays(pitch, columns), reach=9, noise=0.002)


def lidar_view(boxes, height=1.7, lowest=-20, highest=10, beams=32):
    return cast(boxes, height, lidar_rays(lowest, highest, beams, step=0.6), reach=36, noise=0.01)


def best_overlap(own, found):
    """The IoU of the points that `own` marks with the segmenter's object that is most like them."""
    return max((own[rows].sum() / (own.sum() + (~own[rows]).sum()) for rows in found.rows), default=0)
