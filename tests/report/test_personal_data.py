"""Markers are planted in every column, and everything that is meant to be shared is searched."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.audit.answers import report_html
from starlint.core.cli import main
from starlint.core.jobs import runner
from starlint.core.jobs.outputs import publish
from starlint.core.report import document
from starlint.core.report.charts.map import in_common
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder
from starlint.core.store.masked import masked_excerpts
from starlint.core.store.results import FINDINGS, MAP, OLD_THEME_VECTORS, OLD_THEMES

MARKERS = r"(?i)zqx|555\W{0,6}01\d\d|\b0142\b|4111 1111|98765"
PRODUCTS = ["Kettle, sold by zqx.one@example.org", "Kettle, sold by zqx.two@example.org"]
COMPLAINTS = [
    "Nobody answers (415) 555-0142",
    "Nobody answers 415.555.0142 lately",
    "Nobody answers 415&nbsp;555&nbsp;0142, please help",
    # The number lies across the place where a passage is cut.
    "Nobody answers" + " " * 2 + "at all " * 39 + "on 415 555 0142",
    "Charged twice 4111 1111 1111 1111",
    "Charged twice, mail zqx.ann@example.org",
]


@pytest.fixture
def planted(make_audit, monkeypatch, by_words):
    """Quiet months, and then a burst of complaints about one product, some under five stars."""
    monkeypatch.setattr(document, "get_plotlyjs", str)
    praise = [(5, f"Lovely kettle number {n}", 0.9) for n in range(80)]
    complaints = [(5 if n < 6 else 1, text, -0.9) for n, text in enumerate(COMPLAINTS * 6)]
    days = pd.date_range("2025-01-01", periods=79, freq="2D").astype(str)
    audit = make_audit(
        praise + complaints,
        date=["zqx@example.org", *days] + ["2025-05-20"] * 36,
        product=PRODUCTS * 30 + ["0739079891"] * 20 + PRODUCTS[:1] * 36,
        author=[f"zqx{n}@example.org" for n in range(116)],
        channel=["9876500110"] * 80 + ["A line that is long enough to be cut: 9876500111"] * 36,
    )
    runner.run(audit, "themes")
    audit.results.write(MAP, pd.DataFrame({"x": np.arange(116.0), "y": 0.0}))
    return starlint.open_audit(audit.path)


def shared_outputs(audit, capsys):
    store = AuditFolder(audit.folder)
    publish(store)
    for flags in ([], ["--json"]):
        assert main(["compare", str(audit.folder), str(audit.folder), *flags]) == 0
    drawn = audit.review_map("tuned")
    return {
        "report": report_html(store, authors=True),
        "themes.csv": (audit.folder / "themes.csv").read_text("utf-8"),
        "findings": audit.findings.to_csv(),
        "console": capsys.readouterr().out,
        "notebook": audit._repr_html_(),
        "brief": json.dumps(audit.brief),
        "periods": json.dumps(audit.compare()),
        "map": drawn.points.to_csv() + in_common(drawn.select(list(range(80, 116)), "")),
    } | {by: audit.groups(by).to_csv() for by in ("product", "author", "channel")}


def leaks(outputs):
    # The digest, the seconds and the scores are long runs of any digits.
    texts = {name: re.sub(r"[\da-f]{16,}|\d\.\d{5,}", "", text) for name, text in outputs.items()}
    return {name: found for name, text in texts.items() if (found := re.findall(MARKERS, text))}


def test_nothing_that_is_shared_holds_a_marker(planted, capsys):
    outputs = shared_outputs(planted, capsys)
    assert leaks(outputs) == {}
    assert "Nobody answers [phone number]" in outputs["themes.csv"]
    assert "sold by [e-mail address] #1” in a burst" in outputs["findings"]
    assert "by <bdi>[e-mail address]" in outputs["report"]
    assert "Dates that could not be read" in outputs["report"]
    assert planted.groups("product").set_index("group")["ratings"].to_dict() == {
        "0739079891": 20,
        "Kettle, sold by [e-mail address] #1": 66,
        "Kettle, sold by [e-mail address] #2": 30,
    }
    assert COMPLAINTS[0] in set(planted.queue["text"]) & set(planted.replies["text"])


def test_themes_that_an_earlier_release_stored_are_masked(planted, capsys):
    results = planted._store.results
    old, texts = "555 0142 never answers", planted._store.records()["model_text"][80:]
    members = {"review": texts.index, "theme": old, "passage": texts.str[:300], "closeness": 0.9}
    results.write(OLD_THEMES, pd.DataFrame(members))
    results.write(OLD_THEME_VECTORS, {"names": np.array([old])})
    findings = results.read(FINDINGS)
    results.write(FINDINGS, findings.assign(reason=f"Of “{PRODUCTS[0]}”."))
    edits = {"added": [], "names": {old: f"{old} at all"}}
    files.write_json(planted.folder / "theme-edits.json", edits)
    manifest = files.read_json(planted.folder / "audit.json")
    files.write_json(planted.folder / "audit.json", manifest | {"format_version": 2})

    assert leaks(shared_outputs(planted, capsys)) == {}
    planted.rename_theme("[phone number] never answers at all", "No answer")
    assert "No answer" in planted.themes["name"].tolist()


def test_a_number_that_an_attack_broke_is_masked(make_audit):
    audit = make_audit([(1, "Dead line 415-555-0142", -1), (5, "Lovely, 250 of them", 1)])
    attacked = pd.Series(["Dead lin e415-555-0142", "Lovley, 250 of them", "From a log"])
    assert masked_excerpts(audit, attacked, pd.Series([0, 1, None], dtype="Int64")).tolist() == [
        "Dead lin e[phone number]",
        *attacked[1:],
    ]
