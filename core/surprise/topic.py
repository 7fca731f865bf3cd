"""Out-of-distribution text: how far each review lies from the bulk of its export."""

import numpy as np
from sklearn.metrics.pairwise import cosine_distances

from .detector import Matrix, Scores

# Foreign reviews come in batches and vouch for each other, so the nearest neighbour won't do.
# A subject must make up this share of the export to count as one of its own.
OWN_SHARE = 0.1
_LANDMARKS = 2000


def topic_distances(activations: Matrix, seed: int = 0) -> Scores:
    """The cosine distance within which a tenth of the reviews lie, in units of its median.

    Give it activations from before fine-tuning, which keep the subject and not just the rating.
    """
    points = activations.astype(np.float32)
    landmarks = points[np.random.default_rng(seed).permutation(len(points))[:_LANDMARKS]]
    reach = np.concatenate(
        [
            np.quantile(cosine_distances(piece, landmarks), OWN_SHARE, axis=1)
            for piece in np.split(points, range(_LANDMARKS, len(points), _LANDMARKS))
        ]
    ).astype(np.float64)
    return reach / (np.median(reach) or 1.0)
