import hashlib
import os
import shutil
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub.constants
import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from playwright.sync_api import expect
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from benchmarks import server
from starlint.core.home import new_audit_folder
from starlint.core.jobs import runner
from starlint.core.jobs import themes as theme_stage
from starlint.core.jobs.findings import store_findings
from starlint.core.jobs.outputs import publish, summarise
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.ranking.reasons import score_reviews
from starlint.core.reviews import Choices, read_export
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES, THEME_LIST, THEMES
from starlint.core.store.status import Status, take_turn
from starlint.core.themes.linear import unit
from starlint.core.themes.theme import LINE_TYPES, Theme
from starlint.core.themes.words import words_of
from starlint.pages import page_file
from tests.plain_maps import draw_plain_maps

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public review data in ../shared, which the repository does not hold")
    return folder


@pytest.fixture(scope="session")
def homes(tmp_path_factory, worker_id):
    """One folder for all the test processes. Set STARLINT_TEST_HOME to keep it between runs."""
    own = tmp_path_factory.getbasetemp()
    run = own if worker_id == "master" else own.parent
    return Path(os.environ.get("STARLINT_TEST_HOME") or run / "homes")


@pytest.fixture(scope="session", autouse=True)
def home(homes, worker_id):
    folder = homes / worker_id
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STARLINT_HOME", str(folder))
        # UMAP takes two minutes to compile, so only the slow tests that ask for it run it.
        patch.setenv("STARLINT_MAPS", "on-request")
        patch.setenv("NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR", str(homes / "numba")))
        # Where converted models go.
        patch.setenv("HF_ASSETS_CACHE", str(homes / "assets"))
        patch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(homes / "assets"))
        yield folder


@pytest.fixture(scope="session")
def short_export(tmp_path_factory):
    """The sample's short reviews: enough to fine-tune on, and quick to read."""
    sample = pd.read_csv(ROOT / "sample_data" / "reviews.csv", keep_default_na=False)
    path = tmp_path_factory.mktemp("export") / "short.csv"
    sample[sample["text"].str.split().str.len() <= 14].to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def tiny_models(homes):
    """A folder for each of the tiny models, built by the first process that asks."""
    recipe = hashlib.sha256((ROOT / "tests" / "tiny_models.py").read_bytes()).hexdigest()
    folder = homes / f"tiny-{recipe[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "built").exists():
            from tests.tiny_models import build

            build(folder)
            (folder / "built").touch()
    return SimpleNamespace(**{path.name: path for path in folder.iterdir() if path.is_dir()})


@pytest.fixture(scope="session")
def tiny_options(tiny_models):
    """Keywords for `starlint.audit` or `Settings` that choose the tiny models."""
    return {
        "model": str(tiny_models.encoder),
        "star_model": str(tiny_models.classifier),
        "judge": str(tiny_models.judge),
    }


@pytest.fixture(scope="session")
def tiny_flags(tiny_options):
    """The same for the `audit` command."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in tiny_options.items()]


@pytest.fixture(scope="session")
def tiny_settings(tiny_options):
    return Settings(**tiny_options)


@pytest.fixture(scope="session")
def finished_audit(short_export, tiny_settings, home, tmp_path_factory):
    """A standard audit with tiny models. Tests that change it take `audit` instead."""
    path = tmp_path_factory.mktemp("finished")
    audit = prepare_audit(path, read_export([short_export]), tiny_settings)
    runner.run(audit)
    draw_plain_maps(audit)
    return audit


@pytest.fixture(scope="session")
def real_audit(short_export, homes, home, tmp_path_factory):
    """A whole standard audit with the default models, for slow tests to read or copy."""
    path = tmp_path_factory.mktemp("real")
    audit = prepare_audit(path, read_export([short_export]), Settings())
    # Audits in one home take turns, so one process computes it and the others find it cached.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STARLINT_HOME", str(homes / "common"))
        runner.run(audit)
        with take_turn(lambda: None):
            shutil.copytree(homes / "common" / "cache", home / "cache", dirs_exist_ok=True)
    draw_plain_maps(audit)
    return audit


@pytest.fixture
def audit(finished_audit, home):
    """A copy of the finished audit, among those that the dashboard lists."""
    path = shutil.copytree(finished_audit.path, new_audit_folder())
    yield AuditFolder(path)
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def make_audit(home):
    """An audit of lines (rating, text, lean) and other columns, ranked by those leans alone."""
    made = []

    def make(lines, **columns):
        table = pd.DataFrame(lines, columns=["rating", "text", "lean"]).assign(**columns)
        export = read_export(table.drop(columns="lean"), Choices(("text",), "rating", (1, 5)))
        made.append(audit := prepare_audit(None, export, Settings(effort="quick")))
        reviews = audit.reviews()
        leans = table.loc[reviews.index, ["lean"]].set_axis(["words"], axis=1)
        audit.results.write(SCORES, score_reviews(reviews["rating"], audit.scale, leans))
        store_findings(audit, Reviews(reviews, audit.scale))
        with runner.runtime_for(audit) as runtime:
            summarise(runtime, audit, backwards=False, left_out=None)
        publish(audit)
        audit.tasks.write(Status("done"))
        return audit

    yield make
    for audit in made:
        shutil.rmtree(audit.path, ignore_errors=True)


@pytest.fixture
def by_words(monkeypatch):
    """A sentence encoder that adds up a random vector for each word, so themes are plain to see."""

    @cache
    def vector(word):
        weight = 0.2 if word in ENGLISH_STOP_WORDS else 1
        return weight * np.random.default_rng(list(word.encode())).normal(size=128)

    def embed(texts):
        return unit(np.array([sum(map(vector, words_of(text) or ["?"])) for text in texts]))

    monkeypatch.setattr(theme_stage, "sentence_reader", lambda *_: embed)
    monkeypatch.setattr(theme_stage, "quote_judge", lambda job: None)


@pytest.fixture
def store_themes():
    """Gives an audit complaint themes with these members, each a list of reviews by its name."""

    def store(audit, members):
        themes = [Theme.new("complaint", name, "found") for name in members]
        lines = [(n, t.key, "", "Broke", 2, 1) for t in themes for n in members[t.name]]
        audit.results.write(THEME_LIST, {"themes": list(map(asdict, themes))})
        audit.results.write(
            THEMES, pd.DataFrame(lines, columns=list(LINE_TYPES)).astype(LINE_TYPES)
        )

    return store


@pytest.fixture
def draw(monkeypatch):
    """Runs one page without a browser."""
    # Each run would read every installed package's metadata, for components that we don't use.
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", lambda *_, **__: [])

    def run(page, audit=None):
        test = AppTest.from_file(page_file(page), default_timeout=60)
        if audit:
            test.session_state["audit"] = audit.path.name
        test.run()
        assert not test.exception, test.exception[0].value
        return test

    return run


@pytest.fixture(scope="session")
def dashboard(home):
    """The address of a real server, started as the README says."""
    with server.dashboard() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    if not server.find_chromium():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("needs Chromium or Chrome on PATH, or its path in CHROMIUM")
    expect.set_options(timeout=60_000)
    with server.chromium() as launched:
        yield launched


@pytest.fixture
def new_tab(browser):
    """Opens a tab in a browser of its own, in which `goto("/triage")` reaches the `address`."""
    with ExitStack() as contexts:

        def open_tab(address):
            context = browser.new_context(base_url=address, viewport={"width": 1280, "height": 900})
            contexts.enter_context(context).set_default_timeout(60_000)
            tab = context.new_page()
            # Streamlit shows a skeleton until a widget's code has loaded, and its neighbours then
            # move. With this handler, every step waits until no skeleton is left.
            tab.add_locator_handler(tab.get_by_test_id("stSkeleton").first, lambda: None)
            return tab

        yield open_tab


@pytest.fixture
def tab(new_tab, dashboard):
    return new_tab(dashboard)


@pytest.fixture
def colleague(new_tab, dashboard):
    """A second browser on the same dashboard."""
    return new_tab(dashboard)


def pytest_collection_modifyitems(items):
    """One process starts on the real audit, while the other has tests that don't need it."""
    items.sort(key=lambda item: "real_audit" not in item.fixturenames)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("CI"):
        pytest.skip("slow: set CI=true to run it")
