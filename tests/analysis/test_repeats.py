"""Exports that overlap say nothing that one export doesn't."""

import numpy as np
import pandas as pd

import starlint
from starlint.core.store.repeats import find_repeats
from tests.analysis.histories import START, year

LONG = "The parcel came a week late, and nobody would tell me where it was."


def records(texts, date="2025-03-01"):
    columns = {"rating": 5.0, "product": "", "author": "", "date": pd.Timestamp(date)}
    return pd.DataFrame({"text": texts, **columns})


def test_short_texts_repeat_by_chance_unless_a_time_or_their_day_says_otherwise():
    assert find_repeats(records(["Good", "Good", LONG])).empty
    assert find_repeats(records(["Good", "Good"], "2025-03-01 07:00")).empty
    assert find_repeats(records(["Good", "Good"], "2025-03-01 07:12")).to_dict() == {1: 0}
    assert find_repeats(records(["Good", "Good", LONG] * 2)).to_dict() == {3: 0, 4: 0, 5: 2}
    assert find_repeats(records([LONG, LONG]).assign(author=["Ana", "Bo"])).empty


def test_three_pulls_of_the_last_days_change_no_claim_and_no_reply(make_audit, store_themes, draw):
    reviews = year()[-500:].reset_index(drop=True)
    reviews.loc[[491, 493, 496], ["rating", "theme"]] = 1.0, "Crash"
    reviews["date"] = START + pd.to_timedelta(reviews["day"] * 1440 + 1 + reviews.index % 50, "min")

    def audited(table):
        table = table.reset_index(drop=True).assign(lean=lambda t: (t["rating"] - 3) / 2)
        lines = table[["rating", "text", "lean"]].to_numpy().tolist()
        store = make_audit(lines, date=table["date"].astype(str))
        store_themes(store, {"Crash": np.flatnonzero(table["theme"] == "Crash").tolist()})
        return store, starlint.open_audit(store.path)

    (_, once), (store, often) = (
        audited(reviews),
        audited(pd.concat([reviews, *[reviews[-20:]] * 3])),
    )
    assert often.incidents.empty and often.themes["trend"].tolist() == ["unclear"]
    columns = ["group", "ratings", "complaint_rate", "theme"]
    assert often.groups("month")[columns].equals(once.groups("month")[columns])
    assert often.compare()["themes"] == once.compare()["themes"]
    assert often.replies["row"].tolist() == once.replies["row"].tolist()
    for page in ("summary", "timeline", "groups", "compare"):
        captions = " ".join(caption.value for caption in draw(page, store).main.caption)
        assert "another: 60" in captions.replace("\\", "")


def test_a_reply_counts_if_any_copy_has_it_but_not_if_the_review_is_newer(make_audit):
    lines = [(1, text, -1) for text in (LONG, LONG, "Still no refund", "Broken", "Slow")]
    replies = ["", "2025-03-02", "2025-01-04", "2025-03-01", ""]
    store = make_audit(lines, date="2025-03-01 23:10", repliedAt=replies)
    answered = starlint.open_audit(store.path).replies.set_index("row")["answered"]
    assert answered.to_dict() == {1: True, 3: False, 4: True, 5: False}
