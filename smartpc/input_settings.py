"""The parameters of every node that listens to a sensor."""

from dataclasses import dataclass

from smartpc.errors import InputError
from smartpc.parameters import Parameters, parameter


@dataclass(frozen=True)
class InputSettings(Parameters):
    up: tuple[float, ...] = parameter((), "Up, as [x, y, z] in the cloud's frame. Empty: find it from tf.")
    fixed_frame: str = parameter("", "A tf frame whose z is up and that stays still. Empty: odom, else base_link.")
    camera_info_topic: str = parameter("", "A depth image's CameraInfo. Empty: the one beside it.", live=False)
    gather_time: float = parameter(
        0.3, "Seconds over which a Livox's scans are gathered, while they are sparse.", low=0.0, high=5.0, live=False
    )
    reliability: str = parameter(
        "auto",
        "The input's QoS. auto: whatever each publisher offers.",
        choices=("auto", "reliable", "best_effort"),
    )
    max_wait: float = parameter(
        0.1, "Seconds that a frame may wait before it is dropped for a newer one of its sensor.", low=0.0, high=3600.0
    )
    input_timeout: float = parameter(5.0, "Seconds without input before diagnostics warn.", low=0.1, high=3600.0)
    max_latency: float = parameter(
        0.3, "Seconds from arrival to answer before diagnostics warn; five times this is an error.", low=1e-3, high=60.0
    )
    autostart: bool = parameter(True, "Configure and activate without a lifecycle manager.", live=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.up and (len(self.up) != 3 or not any(self.up)):
            raise InputError(f"`up` must be three numbers, not all zero, not {list(self.up)}")
