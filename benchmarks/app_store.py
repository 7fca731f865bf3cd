"""A made-up app-store export: model-written texts of a word or two, most of them copies."""

from pathlib import Path

import numpy as np
import pandas as pd

_ROWS = 4000
_RATING_SHARES = {1: 0.16, 2: 0.04, 3: 0.06, 4: 0.12, 5: 0.62}
_WRONG_SHARE = 1 / 3
# The commonest come first.
_PRAISE = (
    "good,nice,excellent,great,very good,best,super,love it,awesome,amazing,perfect,very nice,"
    "helpful,useful,wonderful,fantastic,cool,easy,brilliant,so good,fast,superb,reliable,fun,"
    "lovely,smooth,handy,outstanding,top notch,works well,well done,five stars,thank you,👍"
)
_COMPLAINTS = (
    "bad,worst,useless,very bad,not working,terrible,slow,poor,crashes,waste,not good,horrible,"
    "rubbish,buggy,annoying,scam,hate it,too slow,awful,broken,freezes,laggy,never again,"
    "won't open,disappointing,pathetic,uninstalled,confusing,unusable,👎"
)
_MIXED = "ok,average,not bad,fine,so so,okay,could be better,decent,meh,fair,alright"
_ENDINGS = ("", "", "", "", " app", " app", "!", " service", " update", " experience", " overall")


def app_store(data: Path | None = None, seed: int = 0) -> pd.DataFrame:
    """A third of the low ratings stand over praise, as when the scale is read backwards."""
    random = np.random.default_rng(seed)
    ratings = random.choice(list(_RATING_SHARES), _ROWS, p=list(_RATING_SHARES.values()))
    wrong = (ratings < 3) & (random.random(_ROWS) < _WRONG_SHARE)

    def drawn(phrases: str) -> np.ndarray:
        listed = phrases.split(",")
        weights = 1 / np.arange(1, len(listed) + 1)
        return random.choice(listed, _ROWS, p=weights / weights.sum())

    kinds = [(ratings > 3) | wrong, ratings == 3]
    texts = np.select(kinds, [drawn(_PRAISE), drawn(_MIXED)], drawn(_COMPLAINTS))
    texts = np.char.add(texts, random.choice(_ENDINGS, _ROWS))
    return pd.DataFrame({"text": texts, "rating": ratings, "is_mismatch": wrong})
