"""The part of `stream` that draws on the map: an object's earlier views speak for the present one."""

from typing import NamedTuple

import numpy as np


class Recalled(NamedTuple):
    votes: np.ndarray
    steadiness: float  # the share of the recent frames with it in sight in which it was cut out as one object


def with_recall(own: np.ndarray, recalled: Recalled | None, share: float) -> np.ndarray:
    """votes = sqrt(steadiness) * the mean of both, weighted by share * max|recalled| and (1 - share) * max|own|.

    So a clear view helps a sliver, a sliver doesn't hold back a clear view, and a chance cut is doubted.
    """
    if recalled is None or not share:
        return own
    theirs, ours = share * max(map(abs, recalled.votes.tolist())), (1 - share) * max(map(abs, own.tolist()))
    return (own + theirs / (theirs + ours + 1e-12) * (recalled.votes - own)) * recalled.steadiness**0.5
