"""How well restaurant reviews are found among clothing reviews.

python -m benchmarks.off_topic --clothing AUDIT --cebab AUDIT

The audits are those of `benchmarks.ranking`. Their activations from before fine-tuning come from
the same encoder, so they are mixed as they are.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.surprise.topic import topic_distances

_SHARES = (0.01, 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--clothing", "--cebab"):
        parser.add_argument(name, type=Path, required=True, metavar="AUDIT")
    arguments = parser.parse_args()
    own, foreign = (
        frozen_activations(AuditFolder(folder)) for folder in (arguments.clothing, arguments.cebab)
    )
    for share in _SHARES:
        added = np.random.default_rng(0).permutation(foreign)[: round(share * len(own))]
        distances = topic_distances(np.vstack([own, added]))
        truth = np.arange(len(distances)) >= len(own)
        print(
            f"{len(added)} among {len(own):,}: AUC {roc_auc_score(truth, distances):.3f}, "
            f"average precision {average_precision_score(truth, distances):.3f}"
        )


if __name__ == "__main__":
    main()
