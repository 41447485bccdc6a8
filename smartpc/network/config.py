"""The sizes and options of a network."""

from dataclasses import dataclass

from smartpc.errors import InputError
from smartpc.preprocess.placement import MEASURES

LEAST_POINTS = {"pointnet": 1, "dgcnn": 20, "curvenet": 100}  # of the backbones that take single points


@dataclass(frozen=True)
class NetworkConfig:
    """The defaults are the paper's. Other backbones use `patches`, `head_width`, `dropout` and `clutter_output`."""

    backbone: str = "smartpc"
    patches: int = 64
    patch_points: int = 32
    embedding_widths: tuple[int, int, int] = (128, 256, 512)
    width: int = 384
    heads: int = 6
    mlp_ratio: int = 4
    encoder_depth: int = 12
    decoder_depth: int = 4  # 0 leaves out the decoder and its spheres
    position_width: int = 128
    head_width: int = 256
    dropout: float = 0.5
    drop_path: float = 0.1
    spheres_per_patch: int = 1
    class_token: bool = True  # without one, the mean over patches takes its place
    sum_features: bool = True  # the class head sees encoder + decoder features, or the encoder's alone
    relative: bool = False  # points also enter, and spheres leave, as offsets from their patch's centre
    centered: bool = False  # points enter as those offsets alone
    pool_early: bool = False  # a patch is pooled before its last layer, which then runs once, not once a point
    size_input: bool = False  # the object's size in metres is an input
    placement_input: bool = False  # so are, where known, its size, its height and the sensor's place
    hidden_spheres: int = 0  # for sides that weren't seen; a light head then makes all spheres, in place of a decoder
    clutter_output: bool = False  # one more logit, the last, stands for "no class"

    @property
    def measures(self) -> int:
        """How many numbers describe an object besides its patches."""
        return MEASURES if self.placement_input else 3

    @property
    def has_spheres(self) -> bool:
        return self.backbone == "smartpc" and (self.decoder_depth > 0 or self.hidden_spheres > 0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "embedding_widths", tuple(self.embedding_widths))  # JSON and YAML give lists
        if self.width % self.heads:
            raise InputError(f"the network's width ({self.width}) must be a multiple of heads ({self.heads})")
        if self.hidden_spheres and self.decoder_depth:
            raise InputError("hidden_spheres take the place of the decoder, so decoder_depth must be 0")
        if self.backbone == "smartpc":
            return
        if self.backbone not in LEAST_POINTS:
            raise InputError(f"the backbone '{self.backbone}' is not one of smartpc, {', '.join(LEAST_POINTS)}")
        if self.patch_points != 1 or self.patches < LEAST_POINTS[self.backbone]:
            least = LEAST_POINTS[self.backbone]
            raise InputError(
                f"{self.backbone} takes single points: patch_points must be 1, and patches {least} or more"
            )
        if self.size_input or self.placement_input:
            raise InputError(f"{self.backbone} has no input for an object's size or placement")


PRESETS = {
    "paper": NetworkConfig(),
    "small": NetworkConfig(
        patches=32,
        patch_points=24,
        embedding_widths=(32, 32, 64),
        width=112,
        heads=2,
        mlp_ratio=2,
        encoder_depth=3,
        decoder_depth=1,
        position_width=32,
        dropout=0.2,
        drop_path=0.0,
        spheres_per_patch=4,
        class_token=False,
        relative=True,
        pool_early=True,
    ),
    "point_mae": NetworkConfig(decoder_depth=0, centered=True),
    "pointnet": NetworkConfig("pointnet", patches=1024, patch_points=1, head_width=512, dropout=0.3),
    "dgcnn": NetworkConfig("dgcnn", patches=1024, patch_points=1, head_width=512),
    "curvenet": NetworkConfig("curvenet", patches=1024, patch_points=1, head_width=512),
}
