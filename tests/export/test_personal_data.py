"""Masking reaches every column, and takes no id, date or amount for a number to call."""

import json

import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.export.cells import values_of
from starlint.core.export.personal_data import masked_table
from starlint.core.reviews import read_export

PHONE, CARD, MAIL = "[phone number]", "[card number]", "[e-mail address]"
BASE = pd.DataFrame({"text": ["A lovely lamp", "Far too dim"], "rating": [5, 1]})


def masked_column(name, cells):
    table = BASE.assign(**{name: cells})
    found, changed = masked_table(table, read_export(BASE).reading, [0, 1], others=True)
    assert {field.partition(".")[0] for _, field in changed} <= {name}
    return values_of(found[name])


@pytest.mark.parametrize(
    ("name", "cells", "wanted"),
    [
        ("author", ["ann@example.org", "Bo 415-555-0142"], [MAIL, f"Bo {PHONE}"]),
        ("author", ["9876500110", "Bo"], [PHONE, "Bo"]),
        ("user_id", ["ann@example.org", "4155550142"], [MAIL, "4155550142"]),
        ("reply", ["Please call 415-555-0142.", None], [f"Please call {PHONE}.", None]),
        ("phone_number", [4155550142, 5550142], [None, None]),
        ("Telefon", ["030 1234567", "n/a"], [PHONE, "n/a"]),
        ("mobile", [4155550142.0, None], [None, None]),
        ("card_no", ["4111111111111111", "4111"], [CARD, "4111"]),
        ("q7", [9876500110, 8123456789], [None, None]),
        ("q8", ["+44 20 7946 0958", "none"], [PHONE, "none"]),
        ("q9", [4111111111111111, 5555555555554444], [None, None]),
        ("tier", pd.Categorical(["ann@example.org", "gold"]), [MAIL, "gold"]),
        ("blob", [b"ann@example.org", b"\xff@"], [MAIL.encode(), b"\xff@"]),
        (
            "buyer",
            [{"id": 4155550142, "phone": {"number": 4155550142}}, {"to": ["ann@example.org"]}],
            [{"id": 4155550142, "phone": {"number": None}}, {"to": [MAIL]}],
        ),
    ],
)
def test_personal_data_is_masked_in_any_column_and_type(name, cells, wanted):
    assert masked_column(name, cells) == wanted


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("review_id", [4155550142, 9876500110]),
        ("order no", ["415-555-0142", "112-1234567-1234567"]),
        ("contact_id", ["4155550142", "9876500110"]),
        ("isbn", ["0306406152", "9780306406157"]),
        ("ts", [1700000000, 1712345678]),
        ("ms", ["1700000000123", "1712345678456"]),
        ("x", [3094817265, 5020981746]),
        ("last_contact", ["2024-03-01 10:30:05", "01.03.2024"]),
        ("lat", ["37.7749295123", "-122.4194155"]),
        ("link", ["https://example.org/r/4155550142", "3f2a-415-555-0142-bc"]),
    ],
)
def test_ids_dates_and_amounts_are_left_alone(name, cells):
    assert masked_column(name, cells) == cells


def test_the_command_says_which_columns_it_masked(audit_of, tmp_path, capsys):
    records = [
        {"text": "Lovely, ask jo@example.org", "rating": 5, "by": {"mail": "ann@example.org"}},
        {"text": "Far too dim", "rating": 1, "by": {"mail": "bo@example.org"}},
    ]
    audit = audit_of("a.json", json.dumps(records).encode())
    for suffix in (".csv", ".jsonl"):
        assert main(["clean", str(audit.folder), "--mask", "--out", f"{tmp_path}/t{suffix}"]) == 0
        assert 'masked in "by.mail" (2), "text" (1)' in capsys.readouterr().out
    assert not [path for path in tmp_path.iterdir() if b"example.org" in path.read_bytes()]


def test_a_false_alarm_spares_the_text_but_not_the_other_columns(make_audit):
    lines = [(5, "Lovely, ask help@example.org", 1), (1, "Poor", -1)]
    audit = starlint.open_audit(make_audit(lines, email=["ann@example.org", ""]).path)
    audit.judge(1, "right", kind="personal_data")
    frame, log = audit.clean(mask=True)
    assert frame.loc[0, ["text", "email"]].tolist() == [lines[0][1], MAIL]
    assert log["column"].tolist() == ["email"]
