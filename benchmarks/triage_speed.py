"""The time from a verdict's key to the next card in Chromium, on a small audit and a large one.

python -m benchmarks.triage_speed --out FOLDER

The reviews are the sample's sentences recombined, ranked by the word model alone. The two audits
take turns, key by key, so that whatever else the machine does slows both alike.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from starlint.core.audit import prepare_audit
from starlint.core.judging import verdicts
from starlint.core.models.linear import word_leans
from starlint.core.ranking.reasons import score_reviews
from starlint.core.reviews import read_export
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.folder import VERDICTS_FILE, AuditFolder
from starlint.core.store.status import Status

from .datasets import plant, recombined
from .server import chromium, dashboard

ROOT = Path(__file__).parent.parent
SIZES = (2_000, 100_000)
_PRESSES, _EARLIER_VERDICTS = 40, 200
_IDLE = '[data-test-script-state="notRunning"]'
# Resolves, with the milliseconds since the key, in the first frame that has another review on the
# card and that review's own buttons beside it.
_STOPWATCH = """() => {
  const origin = () => document.querySelector('.card .line')?.textContent;
  const buttons = () => document.querySelector('[class*=st-key-right-triage]')?.className;
  const before = [origin(), buttons()];
  window.nextCard = new Promise(done => addEventListener('keydown', key => {
    const look = () => [origin(), buttons()].every((now, at) => now && now !== before[at])
      ? done(performance.now() - key.timeStamp) : requestAnimationFrame(look);
    look();
  }, {once: true, capture: true}));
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
    verdicts.record(audit, read.index[::2], "mismatch", "A", read["suggested_rating"][::2].values)
    verdicts.record(audit, read.index[1::2], "right", "A")


def press(tab: Page, key: str) -> float:
    tab.wait_for_selector(_IDLE)
    tab.wait_for_timeout(300)  # nobody reads a review faster
    tab.evaluate(_STOPWATCH)
    tab.keyboard.press(key)
    return tab.evaluate("window.nextCard")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the two audits")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        prepare(size, out)
    with dashboard(STARLINT_HOME=str(out)) as address, chromium() as browser:
        tabs = {size: browser.new_page(viewport={"width": 1280, "height": 900}) for size in SIZES}
        for size, tab in tabs.items():
            tab.set_default_timeout(180_000)
            tab.goto(f"{address}/triage?audit={size}&learn=true")
            tab.wait_for_selector(".card")
            tab.get_by_role("button", name="Rating is right").wait_for()
        times = pd.DataFrame(
            {size: press(tab, "ku"[turn % 4 == 3]) for size, tab in tabs.items()}
            for turn in range(_PRESSES)
        )
    print(f"Milliseconds from key to next card, {_PRESSES} keys each, by number of reviews")
    print(times.quantile([0.5, 0.9]).set_axis(["median", "90th percentile"]).round().to_string())
    print(f"large / small: {times[SIZES[1]].median() / times[SIZES[0]].median():.2f}")


if __name__ == "__main__":
    main()
