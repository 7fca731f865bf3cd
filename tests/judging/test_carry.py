from starlint.core.judging import carry
from starlint.core.judging.verdicts import current_verdicts, record

LONG = "The hinge snapped after a week and nobody answered my emails"


def test_next_months_export_keeps_the_verdicts_on_reviews_already_seen(make_audit):
    may = make_audit(
        [(5, LONG, -1), (1, "Great!", 1), (5, "Meh", 0)], date=["2024-05-20"] * 3, product="Lamp"
    )
    record(may, [0, 1, 2], "mismatch", "A", 3)
    june = make_audit(
        [(1, "Great!", 1), (1, "GREAT!", 1), (5, LONG, -1), (3, "Meh", 0)],
        date=["2024-06-21", *["2024-05-20"] * 3],
        product=["Lamp", "Lamp", "Lamp, renamed", "Lamp"],
    )
    record(june, [2], "right", "A")
    assert [found.path for found in carry.candidates(june, [may, june])] == [may.path]

    matches = carry.match_reviews(may.reviews(), june.reviews())
    carry.carry_over(june, carry.make_offer(june, may, matches))
    assert current_verdicts(june)["verdict"].to_dict() == {1: "mismatch", 2: "right"}
    assert sorted(carry.seen_before(june)) == [1, 2]
    assert carry.make_offer(june, may, matches) is None
