import shutil
import zipfile
from unittest.mock import patch

import numpy as np
import pytest

import starlint
from sample_data.make_audit import make_audit
from starlint.app import SECTIONS
from starlint.core.audit.shipped import open_sample
from starlint.core.home import audits_folder
from starlint.core.jobs import background, runner
from starlint.core.store import shipped
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import (
    ACTIVATIONS,
    DETECTION_AUCS,
    MAP,
    MAPS,
    REPLY_REASONS,
    THEMES,
    WEIGHTS,
)
from starlint.core.store.uploads import SAMPLE
from tests.plain_maps import plain_maps

PAGES = [page for pages in SECTIONS.values() for page in pages if page != "upload"]


@pytest.fixture
def opened(home):
    """Opens the sample's audit as its button does."""
    shutil.rmtree(audits_folder() / open_sample(None))  # Another test may have left its copy.
    folders = []

    def open_it(owner=None):
        folders.append(audits_folder() / open_sample(owner))
        return AuditFolder(folders[-1])

    yield open_it
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def packed(finished_audit, tmp_path, monkeypatch):
    """The tiny models' audit, in the place of the shipped one."""
    monkeypatch.setattr(shipped, "SAMPLE_AUDIT", tmp_path / "audit.zip")
    shipped.pack(finished_audit, shipped.SAMPLE_AUDIT)
    return shipped.SAMPLE_AUDIT


def assert_filled(draw, store):
    assert all(map(store.results.has, (REPLY_REASONS, THEMES, MAP, MAPS, DETECTION_AUCS)))
    for page in PAGES:
        # A page that lacks its result says why, and stops.
        with patch("streamlit.stop", side_effect=AssertionError(f"{page} stopped early")):
            drawn = draw(page, store)
        assert not [box.value for box in drawn.error], page
        assert any("computed earlier" in caption.value for caption in drawn.caption), page


def test_the_shipped_audit_is_of_the_sample_and_fills_every_page(opened, draw):
    store = opened()
    assert shipped.SAMPLE_AUDIT.stat().st_size < 3_000_000
    with zipfile.ZipFile(next(store.path.glob("export-*.zip"))) as sources:
        assert sources.read("0/sample.csv").splitlines() == SAMPLE.read_bytes().splitlines()
    assert_filled(draw, store)


def test_a_packed_audit_has_no_weights_or_paths_and_opens_once_for_each_owner(
    packed, opened, finished_audit, home
):
    with zipfile.ZipFile(packed) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert not any(str(path).encode() in contents for path in (finished_audit.path, home))
    store = opened()
    assert opened().path == store.path != opened("ann@example.org").path
    assert finished_audit.results.has(WEIGHTS) and not store.results.has(WEIGHTS)
    rounded, exact = (each.results.array(ACTIVATIONS, "tuned") for each in (store, finished_audit))
    assert 0 < np.abs(rounded - exact).max() < exact.std(dtype=float) / 4
    audit = starlint.open_audit(store.path)
    assert audit.is_finished and audit.queue.equals(starlint.open_audit(finished_audit.path).queue)
    with pytest.raises(starlint.StarlintError, match="Run it afresh"):
        audit.start_probe("Lovely kettle", "typos")


@pytest.mark.slow
def test_running_it_afresh_brings_the_weights_and_keeps_the_verdicts(
    packed, opened, draw, monkeypatch
):
    monkeypatch.setattr(background, "start", runner.run)
    store = opened()
    audit = starlint.open_audit(store.path)
    audit.judge(audit.queue["row"].iloc[0], "unclear")
    page = draw("replies", store)
    next(button for button in page.button if button.label == "Run it afresh").click().run()
    assert audit.is_finished and not audit.is_shipped and len(audit.verdicts) == 1
    assert AuditFolder(store.path).results.has(WEIGHTS)
    assert "Run it afresh" not in [button.label for button in page.button]


@pytest.mark.slow
def test_the_command_makes_an_audit_that_fills_every_page(
    packed, short_export, tiny_settings, opened, draw
):
    with plain_maps():
        make_audit(short_export, tiny_settings, packed)
    assert_filled(draw, opened())
