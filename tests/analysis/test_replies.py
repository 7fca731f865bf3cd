import datetime
import io
from dataclasses import replace

import pandas as pd
import pytest

import starlint
from starlint.core.analysis.urgency import REASONS, URGENT, reason_probabilities, reasons_found
from starlint.core.jobs import replies as reply_stage
from starlint.core.jobs import runner
from starlint.core.jobs import themes as theme_stage
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.vectors import sentence_vectors
from starlint.core.progress import no_progress
from starlint.core.report.lists import log_in_words
from starlint.core.report.replies import unread_sentence, waiting_sentence
from starlint.core.settings import EFFORTS, MULTILINGUAL_ENCODER, SENTENCE_ENCODER
from starlint.core.store.results import REPLY_REASONS
from starlint.core.verdicts.carry import follow

# A rating, a text, its lean, its date, and the reason that it was read to have.
ROWS = [
    (5, "Awful colour", -1, "2025-06-29", {}),
    (1, "It caught fire", -1, "2025-06-05", {"Safety": 0.9}),
    (4, "Lovely, but how do I pair it?", 0.8, "2025-06-20", {"Asks for help": 0.9}),
    (2, "Junk, I want a refund", -1, "2025-06-28", {"Money": 0.9}),
    (5, "Great, never needed a refund", 1, "2025-06-30", {"Money": 0.6}),
    (1, "They stole my money, help", -1, "2025-06-10", {"Money": 0.6, "Asks for help": 0.6}),
    (1, "It gave me a shock", -1, "2025-01-10", {"Safety": 0.9}),
    (3, "Dull and slow", -0.5, "2025-06-30", None),
]


@pytest.fixture
def make(make_audit):
    def made(rows=ROWS):
        store = make_audit(
            [row[:3] for row in rows],
            date=[row[3] for row in rows],
            replyContent=["Sorry!" * row[1].startswith("Junk") for row in rows],
            ticket=[row[1][:4] for row in rows],
        )
        read = {place: row[4] for place, row in enumerate(rows) if row[4] is not None}
        found = pd.DataFrame(list(read.values()), list(read), REASONS, float).fillna(0)
        store.results.write(REPLY_REASONS, found)
        return store, starlint.open_audit(store.path)

    return made


def test_the_recent_and_grave_come_first_at_any_rating_and_the_answered_last(make):
    audit = make()[1]
    replies, queue = audit.replies, audit.reply_queue()
    assert " ".join(replies) == "file row rating date why theme answered text"
    assert replies["row"].tolist() == [2, 6, 3, 8, 1, 7, 4]
    assert replies["why"][:4].tolist() == [
        "Safety",
        "Money, asks for help",
        "Asks for help",
        "Complaint",
    ]
    assert replies["answered"].tolist() == [False] * 6 + [True]
    assert waiting_sentence(queue.waiting) == (
        "6 reviews may need an answer, 5 of them from the export's last 30 days. "
        "Of those, 2 look urgent."
    )
    assert "1 review, the oldest" in unread_sentence(queue.waiting)
    listed = queue.matching(since=datetime.date(2025, 6, 10), until=datetime.date(2025, 6, 20))
    assert pd.read_csv(io.BytesIO(audit.replies_csv(listed)))["ticket"].tolist() == ["They", "Love"]


def test_a_mark_is_logged_undone_and_carried_and_is_no_verdict(make):
    earlier, audit = make()
    audit.mark_replies([1, 5], "Ann")
    audit.mark_replies([5], "Ben", done=False)
    audit.mark_replies([0], "Ann")
    assert audit.undo(who="Ann") == 0 and audit.verdicts.empty
    assert audit.undo_reply_mark("ann") == 1
    assert audit.replies.query("answered")["row"].tolist() == [2, 4]
    assert log_in_words(audit.log)["Verdict"].tolist() == ["Done", "Reopened", "Done", "Done"]

    later, following = make(ROWS[::-1])
    follow(later, earlier)
    answered = following.replies.query("answered")["text"]
    assert answered.tolist() == ["It caught fire", "Junk, I want a refund"]
    assert following.undo_reply_mark("Ann") == 0


def test_done_takes_a_card_off_the_page_and_undo_brings_it_back(make, draw):
    store, audit = make()
    page = draw("replies", store)
    page.button("mark-1").click().run()
    assert page.subheader[0].value.startswith("5 reviews")
    assert audit.replies.query("answered")["row"].tolist() == [2, 4]
    next(button for button in page.button if button.label.startswith("Undo")).click().run()
    assert page.subheader[0].value.startswith("6 reviews") and page.button("mark-1")


def test_the_newest_are_read_for_their_reasons_within_the_budget(make, by_words, monkeypatch):
    monkeypatch.setattr(reply_stage, "sentence_reader", theme_stage.sentence_reader)
    monkeypatch.setitem(EFFORTS, "quick", replace(EFFORTS["quick"], theme_tokens=100))
    texts = ["I AM LOCKED OUT OF MY ACCOUNT", "Please add fingerprint login", "They stole my money"]
    old = [(1, f"I cannot log in {'at all ' * n}", -1, "2024-01-01", {}) for n in range(20)]
    store, audit = make([*old, *((1, text, -1, "2025-06-01", {}) for text in texts)])
    runner.run(store, "replies")
    queue = audit.reply_queue().table
    assert queue["why"][:3].to_dict() == {22: "Money", 20: "Locked out", 21: "Complaint"}
    assert queue["read"][:3].all() and not queue["read"].all()


ENGLISH = {
    "The heater started smoking and burnt my hand": "Safety",
    "They billed me twice and kept the cash": "Money",
    "It rejects my password so I can't get in": "Locked out",
    "Three weeks on and no parcel": "Not received",
    "Wish I could log in with biometrics": "",
}
OTHER_LANGUAGES = {
    "Das Ladegerät hat Feuer gefangen": "Safety",
    "Me cobraron dos veces": "Money",
    "NÃO RECEBI O PRODUTO": "Not received",
    "J'aimerais me connecter par empreinte digitale": "",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoder", "reasons"), [(SENTENCE_ENCODER, ENGLISH), (MULTILINGUAL_ENCODER, OTHER_LANGUAGES)]
)
def test_reasons_are_told_by_meaning_and_a_wish_has_none(encoder, reasons):
    read, clauses = sentence_vectors(find_checkpoint(encoder)), pd.Series(list(reasons))
    found = reason_probabilities(clauses, lambda some: read(some, no_progress)["vectors"])
    found = reasons_found(found, pd.Series(True, clauses.index))[URGENT]
    assert [", ".join(line.index[line]) for _, line in found.iterrows()] == list(reasons.values())
