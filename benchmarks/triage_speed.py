"""The time from a verdict's key to the next card in Chromium, and whether fast keys are all stored.

python -m benchmarks.triage_speed --out FOLDER

The reviews are the sample's sentences recombined. A small and a large audit, ranked by the word
model alone, take turns key by key, so that whatever else the machine does slows both alike. Then
keys are typed at ten a second into a standard audit while its job runs.
"""

import argparse
import shutil
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page

from starlint.core.jobs import background
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.models.linear import word_leans
from starlint.core.ranking.reasons import score_reviews
from starlint.core.reviews import read_export
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.folder import VERDICTS_FILE, AuditFolder
from starlint.core.store.status import Status
from starlint.core.verdicts import log as verdicts

from .datasets import plant, recombined
from .server import chromium, dashboard

ROOT = Path(__file__).parent.parent
SIZES = (2_000, 100_000)
_PRESSES, _EARLIER_VERDICTS, _FAST_KEYS = 40, 200, 200
_VERDICTS = {"m": "mismatch", "k": "right", "u": "unclear"}
_SAVED = '.verdicts[data-waiting="0"] .card .review'
# Notes each key with the review on screen, and the milliseconds until a frame shows another.
_STOPWATCH = """() => {
  const shown = () => document.querySelector('.card').dataset.review;
  window.keys = [];
  addEventListener('keydown', ({key, timeStamp}) => {
    const typed = {key, review: shown()};
    keys.push(typed);
    const look = () => shown() && shown() !== typed.review
      ? typed.ms = performance.now() - timeStamp : requestAnimationFrame(look);
    if ('mku'.includes(key)) requestAnimationFrame(look);
  }, {capture: true});
}"""


def prepare(size: int, out: Path) -> None:
    """Builds the audit if it is not there, and gives it a morning's verdicts and no others."""
    folder = out / "audits" / str(size)
    if not (folder / "status.json").exists():
        export = out / f"{size}.csv"
        sample = pd.read_csv(ROOT / "sample_data" / "reviews.csv", keep_default_na=False)
        made = plant(recombined(sample, size), seed=0)
        made[["text", "rating", "product", "date"]].to_csv(export, index=False)
        audit = prepare_audit(folder, read_export([export]), Settings(effort="quick"))
        reviews, scale = audit.reviews(), audit.reading.scale
        given = scale.lean(reviews["rating"].to_numpy())
        leans = word_leans(reviews["model_text"], given, np.arange(len(reviews)) % 2)
        opinions = pd.DataFrame({"words": leans}, reviews.index)
        audit.results.write(results.SCORES, score_reviews(reviews["rating"], scale, opinions))
        audit.tasks.write(Status("done"))
    (folder / VERDICTS_FILE).unlink(missing_ok=True)
    audit = AuditFolder(folder)
    scores = audit.results.read(results.SCORES)
    assert scores is not None
    read = scores[:_EARLIER_VERDICTS]
    verdicts.record(audit, read.index[::2], "unclear", "A")
    verdicts.record(audit, read.index[1::2], "right", "A")


def open_triage(browser: Browser, address: str, audit: object) -> Page:
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    tab.set_default_timeout(300_000)
    tab.goto(f"{address}/triage?audit={audit}&direction=complaints")
    tab.wait_for_selector(_SAVED)
    tab.evaluate(_STOPWATCH)
    return tab


def time_single_keys(browser: Browser, address: str) -> None:
    tabs = {size: open_triage(browser, address, size) for size in SIZES}
    for turn in range(_PRESSES):
        for tab in tabs.values():
            tab.keyboard.press("ku"[turn % 4 == 3])
            tab.wait_for_selector(_SAVED)
            tab.wait_for_timeout(300)  # Nobody reads a review faster.
    times = pd.DataFrame({size: tab.evaluate("keys.map(k => k.ms)") for size, tab in tabs.items()})
    print(f"Milliseconds from key to next card, {_PRESSES} keys each, by number of reviews")
    print(times.quantile([0.5, 0.9]).set_axis(["median", "90th percentile"]).round().to_string())


def type_while_auditing(browser: Browser, address: str, out: Path) -> None:
    folder = out / "audits" / "running"
    shutil.rmtree(folder, ignore_errors=True)
    audit = prepare_audit(folder, read_export([out / f"{SIZES[0]}.csv"]), Settings())
    background.start(audit)
    tab = open_triage(browser, address, folder.name)
    keys = np.random.default_rng(0).choice(
        [*"mkubz"], _FAST_KEYS - 1, p=[0.3, 0.3, 0.1, 0.15, 0.15]
    )
    started = time.monotonic()
    for turn, key in enumerate(["k", *keys]):
        time.sleep(max(0, started + turn / 10 - time.monotonic()))
        tab.keyboard.press(key)
    seconds, running = time.monotonic() - started, audit.busy
    tab.wait_for_selector(_SAVED)
    audit.tasks.ask_to_cancel()

    typed = pd.DataFrame(tab.evaluate("keys"))
    log = verdicts.whole_log(audit).drop_duplicates("action")
    stored = log[["review", "verdict", "cause"]].assign(undone=log["undone"].notna())
    expected = expected_log(typed)
    right = sum(a == b for a, b in zip(stored.to_numpy().tolist(), expected, strict=False))
    print(f"{len(typed)} keys in {seconds:.1f} s; the audit ran throughout: {running}")
    print(f"{len(expected)} verdicts typed, {len(stored)} stored, {right} of them exactly as typed")
    print(f"Keys that met no card: {(typed['review'] == '').sum()}")
    print(f"Milliseconds to the next card: {typed['ms'].quantile([0.5, 0.9]).round().to_dict()}")


def expected_log(typed: pd.DataFrame) -> list[list[object]]:
    """Review, verdict, cause and whether it was undone, worked out from the keys alone."""
    log: list[list[object]] = []
    standing, backwards = [], False
    for key, review in zip(typed["key"], typed["review"], strict=True):
        if key == "b":
            backwards = not backwards
        elif key in _VERDICTS:
            cause = "backwards" if backwards and key == "m" else ""
            log.append([int(review or -1), _VERDICTS[key], cause, False])
            standing.append((log[-1], backwards))
            backwards = False
        elif standing:
            line, backwards = standing.pop()
            line[3] = True
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the two audits")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        prepare(size, out)
    with dashboard(STARLINT_HOME=str(out)) as address, chromium() as browser:
        time_single_keys(browser, address)
        type_while_auditing(browser, address, out)


if __name__ == "__main__":
    main()
