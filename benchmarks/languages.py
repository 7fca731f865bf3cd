"""Made-up exports in several languages: model-written sentences, recombined into reviews."""

from pathlib import Path

import numpy as np
import pandas as pd

LANGUAGES = ("english", "french", "german", "spanish")
_ROWS = 600
_RATING_SHARES = {1: 0.12, 2: 0.1, 3: 0.13, 4: 0.2, 5: 0.45}
# The tones of a review's sentences: 1 praises, -1 complains and 0 does neither.
_TONES: dict[int, list[tuple[int, ...]]] = {
    1: [(-1, -1), (-1, 0)],
    2: [(-1, -1, 1), (-1, 0)],
    3: [(-1, 1), (-1, 1, 0)],
    4: [(1, 1, -1), (1, 0)],
    5: [(1, 1), (1, 0)],
}


def reviews_in(*languages: str) -> pd.DataFrame:
    """The same reviews in any language. Several languages take turns."""
    sentences = pd.read_csv(Path(__file__).with_name("sentences.tsv"), sep="\t")
    random, texts = np.random.default_rng(0), []
    ratings = random.choice(list(_RATING_SHARES), _ROWS, p=list(_RATING_SHARES.values()))
    for row, rating in enumerate(ratings):
        unused = sentences.sample(frac=1, random_state=random)
        by_tone = unused.groupby("tone")[languages[row % len(languages)]]
        offered = {tone: iter(own) for tone, own in by_tone}
        tones = random.permutation(_TONES[rating][random.integers(2)])
        texts.append(" ".join(next(offered[tone]) for tone in tones))
    return pd.DataFrame({"text": texts, "rating": ratings})
