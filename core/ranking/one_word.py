"""Reads texts that are one plain word of praise or complaint, about which the judges are timid."""

import numpy as np
import pandas as pd

_PRAISE = "good|great|nice|excellent|awesome|amazing|perfect|super|superb|best|wonderful|fantastic"
_COMPLAINT = "bad|poor|awful|terrible|horrible|worst|useless|rubbish"
_WHOLE_TEXT = r"(?i)(?:very )*(?:{})[.! ]*"


def read(texts: pd.Series) -> np.ndarray:
    """NaN for any other text."""
    kinds = [texts.str.fullmatch(_WHOLE_TEXT.format(words)) for words in (_PRAISE, _COMPLAINT)]
    return np.select([kind.to_numpy(bool) for kind in kinds], [1.0, -1.0], np.nan)
