"""A recipe's `augmentation` section."""

from dataclasses import dataclass

from smartpc.preprocess.placement import HEIGHT, SENSOR


@dataclass(frozen=True)
class Augmentation:
    """Each chance is per training sample."""

    stretch: float = 1.5  # each axis is scaled by up to this, or down by as much
    shift: float = 0.2  # after normalising, along each axis
    zoom: float = 1.0  # after normalising, up or down
    mirror: bool = False
    turn: bool = False  # any yaw
    thin: float = 0.0  # chance of keeping only some of the points, a quarter at least
    mix: float = 0.0  # chance of PointCutMix with another object
    morph: float = 0.0  # chance of PointMixup instead
    sensor: float = 0.0  # chance that a whole surface is scanned, or that a real scan is damaged further
    drop_beams: float = 0.0  # chance that a real LiDAR scan loses beams
    lose_legs: float = 0.0  # chance that a scan which is damaged further also loses its thin legs
    scraps: float = 0.0  # chance that a scan of furniture takes in bits of floor, wall and other things
    unplaced: float = 0.3  # chance that the sensor's place is unknown, and that the floor's is
    unsized: float = 0.06  # chance that the size is unknown, and with it both of those
    clutter: float = 0.0  # share of the samples that are generated things of no class

    def withheld(self) -> list[tuple[slice, float]]:
        """Columns of the network's measures, each with the chance that a sample lacks them."""
        return [(SENSOR, self.unplaced), (HEIGHT, self.unplaced), (slice(None), self.unsized)]
