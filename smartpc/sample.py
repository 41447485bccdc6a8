"""A few of a cloud's points, at a cost that doesn't depend on its size."""

import numpy as np

FEWEST = 16  # points from which anything is concluded
FRACTIONS = np.arange(1024) * 0.6180339887 % 1


def spread_over(count: int, samples: int) -> np.ndarray:
    """Up to 1,024 indices, in golden-ratio steps: even ones could fall in step with the rows of a depth image."""
    return (FRACTIONS[:samples] * count).astype(np.intp)
