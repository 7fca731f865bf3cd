"""Reads texts that are nothing but emoji or smileys."""

import numpy as np
import pandas as pd

from .readers import has_words

# Only signs with one plain meaning: tears of joy and folded hands go with any rating.
_PRAISE = (
    "[👍👌👏🙌💯✅🔥🥇🏆🎉🥳🤩😍🥰😘😊☺🙂😀😃😄😁😇🤗😎😋❤♥💕💖💗💓💞💝💙💚💛💜🧡🤍]|[:;=]-?[)D]|<3"
)
_COMPLAINT = "[👎😡😠🤬👿😤🤮🤢💩🖕😞😔😟☹🙁😒😕😖😣😫😩😢💔❌🚫🗑]|[:=]'?-?\\("
_LEAN = 0.8


def read(texts: pd.Series) -> np.ndarray:
    """NaN for a text with words, or with no sign that has a plain meaning."""
    signs = texts.mask(has_words(texts), "")
    praise, complaint = signs.str.count(_PRAISE), signs.str.count(_COMPLAINT)
    return (_LEAN * (praise - complaint) / (praise + complaint)).to_numpy(float)
