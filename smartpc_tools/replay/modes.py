"""The adaptation modes that a replay runs side by side."""

import re
from argparse import Namespace

from smartpc.settings import Settings

NEXT_MODE = re.compile(r",(?![^,:]*=)")  # a comma before `name=value` continues the settings of the mode before it


def has_truth(args: Namespace) -> bool:
    return bool(args.labels or args.boxes or args.class_field)


def choose_modes(args: Namespace, settings: Settings) -> list[str]:
    """With ground truth, `none` runs alongside, to show whether adaptation helps."""
    if args.adaptation:
        return [mode.strip() for mode in NEXT_MODE.split(args.adaptation)]
    return [settings.adaptation, "none"] if has_truth(args) else [settings.adaptation]
