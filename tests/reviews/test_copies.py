import pandas as pd

from starlint.core.reviews.copies import find_copies

TEXT = "This lamp gives a warm light and the arm stays where I put it every time"


def test_copies_and_near_copies():
    other = "The pan warped on the first day and the handle came loose soon after that"
    texts = [TEXT, f"{TEXT.upper()}!!", TEXT.replace("lamp", "torch"), other, "Great", "Great"]
    texts += ["Never came, order #48213", "Never came, order #90177"]
    found = find_copies(pd.Series(texts))
    assert found["long"].tolist() == [True] * 4 + [False] * 4
    assert pd.factorize(found["exact"])[0].tolist() == [0, 0, 1, 2, 3, 3, 4, 5]
    assert pd.factorize(found["near"])[0].tolist() == [0, 0, 0, 1, 2, 2, 3, 3]
