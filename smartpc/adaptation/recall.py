"""The part of `stream` that draws on the map: an object's earlier views speak for the present one."""

import numpy as np


def with_recall(own: np.ndarray, recalled: np.ndarray | None, share: float) -> np.ndarray:
    """votes = the mean of `recalled` and `own`, weighted by share * max|recalled| and (1 - share) * max|own|.

    So a clear view helps a sliver, and a sliver doesn't hold back a clear view.
    """
    if recalled is None or not share:
        return own
    theirs, ours = share * max(map(abs, recalled.tolist())), (1 - share) * max(map(abs, own.tolist()))
    return own + theirs / (theirs + ours + 1e-12) * (recalled - own)
