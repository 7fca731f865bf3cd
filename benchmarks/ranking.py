"""How well starlint ranks and counts mismatches, with curves that were fitted on the other sets.

python -m benchmarks.ranking --data FOLDER --out FOLDER [OPTION...] [SET...]

An audit that is already in `--out` is kept, and its readers' leans are scored again.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from pprint import pformat

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score

from starlint.core.jobs import runner
from starlint.core.jobs.pipeline import QUEUE, SURPRISE, run_audit
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.ranking import score
from starlint.core.ranking.count import SPREADS, Expected, expected_count
from starlint.core.ranking.curves import CURVES, KINDS, Curves
from starlint.core.ranking.judges import model_reader
from starlint.core.reviews import Choices, Scale, read_export
from starlint.core.settings import AUTOMATIC, EFFORTS, STAR_MODEL, Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.manifest import MANIFEST

from . import datasets

POOLED = ("cebab", *datasets.ENGLISH)
REAL = (*POOLED, *datasets.FOREIGN)
SETS = datasets.FIXED | datasets.PLANTED
_RESAMPLES = 200
_SPREADS_TRIED = np.arange(0.8, 3, 0.2).round(1).tolist()
# A row labelled M is no mismatch, but most of those near the top are reports of a fault, which an
# auditor wants to see. At full weight they would push true mismatches below a suspect's score.
_MIXED_WEIGHT = 0.1
# Too few of the sets are dirty to fit this. It was set with an Indonesian and a Korean file.
_PREVALENCE_SLOPE = 0.25
_PENALTY = 1 / 30
_BANDS = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1]


def audited(
    reviews: pd.DataFrame, folder: Path, effort: str = "quick", judge: str = AUTOMATIC
) -> pd.DataFrame:
    """The queue in the file's order, with the truth. Rows labelled M are not `counted`."""
    if not (folder / MANIFEST).exists() or not AuditFolder(folder).summary():
        export = reviews.filter(["title", "text", "rating"])
        is_worded = pd.api.types.is_string_dtype(export["rating"])
        choices = Choices(
            tuple(export.columns[:-1]), "rating", None if is_worded else _ends(reviews)
        )
        settings = Settings(effort, judge=judge)
        audit = prepare_audit(folder, read_export(export, choices), settings)
        with runner.runtime_for(audit) as runtime:
            run_audit(runtime, audit, QUEUE + SURPRISE)
    audit = AuditFolder(folder)
    queue = audit.queue()
    assert queue is not None
    truth = reviews.assign(counted=reviews.get("label", "") != "M")[["is_mismatch", "counted"]]
    queue = queue.sort_index().join(truth)
    return queue.assign(given=audit.scale.lean(queue["rating"].to_numpy()))


def _ends(reviews: pd.DataFrame) -> tuple[int, int]:
    return 1, 10 if reviews["rating"].max() > 5 else 5


def opinions(queue: pd.DataFrame) -> pd.DataFrame:
    return queue.filter(like="lean_").rename(columns=lambda name: name.removeprefix("lean_"))


def examples(queue: pd.DataFrame) -> pd.DataFrame:
    """Contradiction by kind of reader, to fit curves on.

    The head would make a judge alone look surer than it is. So each review that it read
    `stands_for` its share of those that the trained readers found as suspect.
    """
    given, sides = queue["given"].to_numpy(), np.sign(queue["given"].to_numpy())
    against = score.contradictions(given, opinions(queue))
    trained = score.blend(opinions(queue).filter(["words", "frozen"]))
    is_judged = pd.Series(np.isfinite(against[:, -1]))
    read = is_judged.groupby([sides, np.nan_to_num(trained).round(1)]).transform("mean")
    return pd.DataFrame(against, queue.index, KINDS).assign(
        mild=score.mildness(given),
        prevalence=score.prevalence(against, sides),
        truth=queue["is_mismatch"],
        counted=queue["counted"],
        stands_for=(1 / read).to_numpy(),
    )[sides != 0]


def _logistic(
    inputs: np.ndarray, known: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> list[float]:
    """A logistic regression on top of `known` log-odds, which scikit-learn's can't take."""
    fitted = np.zeros(inputs.shape[1])
    for _ in range(15):  # Newton's method.
        chances = expit(known + inputs @ fitted)
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs
        slope = inputs.T @ (weights * (truth - chances)) - _PENALTY * fitted
        fitted += np.linalg.solve(curvature + _PENALTY * np.eye(len(fitted)), slope)
    return fitted.round(2).tolist()


def fit_curves(sets: list[pd.DataFrame]) -> Curves:
    """A set weighs as the root of its number of mismatches, so that no one set decides."""
    weighted = [own.assign(weight=(20 / max(own["truth"].sum(), 20)) ** 0.5) for own in sets]
    pooled, curves = pd.concat(weighted), {}
    for kinds in CURVES:
        rows = pooled.dropna(subset=list(kinds))
        # The other languages' judges raise more false alarms. With no second reader to tell, those
        # would make a small English file's plain complaints fall short of being suspects.
        rows = rows[rows["is_english"]] if kinds == ("judge",) else rows
        weights = rows["weight"] * (rows["stands_for"] if kinds == ("judge",) else 1)
        weights *= np.where(rows["counted"], 1, _MIXED_WEIGHT)
        # A judge alone has too few mild ratings among its mismatches to fit a slope for them.
        inputs = np.c_[np.ones(len(rows)), rows["mild"] * (kinds != ("judge",)), rows[list(kinds)]]
        known = _PREVALENCE_SLOPE * rows["prevalence"].to_numpy()
        offset, mild, *slopes = _logistic(
            inputs, known, rows["truth"].to_numpy(), weights.to_numpy()
        )
        curves[kinds] = (offset, mild, _PREVALENCE_SLOPE, *slopes)
    return curves


def curves_without(data: Path, out: Path) -> dict[str | None, Curves]:
    """By the real set that was left out of the fit; None for the curves that starlint ships."""
    folders = {name: out / f"{name}-quick" for name in REAL}
    sets = {name: examples(audited(SETS[name](data), at)) for name, at in folders.items()}
    sets = {name: own.assign(is_english=name in POOLED) for name, own in sets.items()}
    return {
        left_out: fit_curves([own for name, own in sets.items() if name != left_out])
        for left_out in (*REAL, None)
    }


def rescored(queue: pd.DataFrame, curves: Curves) -> pd.DataFrame:
    mismatch = score.mismatch(queue["given"].to_numpy(), opinions(queue), curves)
    return queue.assign(mismatch=mismatch, suspect=mismatch > 0.5)


def average_precision(queue: pd.DataFrame, scores: np.ndarray | pd.Series) -> str:
    """With its 95% bootstrap interval."""
    counted = queue["counted"].to_numpy()
    truth = queue["is_mismatch"].to_numpy()[counted]
    scores = np.nan_to_num(np.asarray(scores, float), nan=-9)[counted]
    draws = np.random.default_rng(0).integers(len(truth), size=(_RESAMPLES, len(truth)))
    again = [average_precision_score(truth[at], scores[at]) for at in draws if truth[at].any()]
    low, high = np.quantile(again, [0.025, 0.975])
    return f"{average_precision_score(truth, scores):.3f} ({low:.2f}–{high:.2f})"


def spreads_without(queues: dict[str, pd.DataFrame], left_out: str | None) -> tuple[float, float]:
    """The narrowest spreads with which each of the other sets' intervals holds its true count."""
    others = [queue for name, queue in queues.items() if name in REAL and name != left_out]

    def narrowest(holds: Callable[[Expected, int], bool], end: int) -> float:
        for spread in _SPREADS_TRIED:
            tried = (spread, SPREADS[1]) if end == 0 else (SPREADS[0], spread)
            found = (expected_count(own, Scale(1, 5), spreads=tried) for own in others)
            if all(map(holds, found, (own["is_mismatch"].sum() for own in others))):
                break
        return spread

    return narrowest(lambda count, true: count.low <= true, 0), narrowest(
        lambda count, true: true <= count.high, 1
    )


def counts(queue: pd.DataFrame, spreads: tuple[float, float] = SPREADS) -> dict[str, object]:
    """`expected` is the count that the user sees, which takes in the rows labelled M."""
    counted = queue[queue["counted"]]
    expected = expected_count(queue, Scale(*_ends(queue)), spreads=spreads)
    return {
        "reviews": len(queue),
        "true": counted["is_mismatch"].sum(),
        "expected": f"{expected.mismatches:.0f} ({expected.low}–{expected.high})",
        "suspects": counted["suspect"].sum(),
        "of them true": (counted["suspect"] & counted["is_mismatch"]).sum(),
        "M flagged": f"{queue['suspect'][~queue['counted']].sum()} of {len(queue) - len(counted)}",
    }


def parts(queue: pd.DataFrame) -> dict[str, np.ndarray]:
    """The readers of every review alone, and the two surprise scores."""
    leans, given = opinions(queue), queue["given"].to_numpy()
    whole = leans.columns[leans.notna().mean() > 0.9]
    alone = {name: score.contradiction(given, leans[name].to_numpy()) for name in whole}
    return alone | {name: queue[name] for name in ("dsa", "rde") if queue[name].notna().any()}


def peers(queue: pd.DataFrame, folder: Path) -> dict[str, np.ndarray]:
    """On two classes, reviews at the middle are left out, and so come last."""
    stored = folder.with_name(f"{folder.name.partition('-')[0]}.peers.parquet")
    if not stored.exists():
        from . import cleanlab_recipe

        queue[["text", "rating"]].to_csv(export := stored.with_suffix(".csv"), index=False)
        embeddings, given = cleanlab_recipe.timed(export)[0], queue["given"].to_numpy()
        sided, two = given != 0, np.zeros(len(queue))
        two[sided] = cleanlab_recipe.suspicion(embeddings[sided], given[sided] > 0)
        with runner.runtime_for(AuditFolder(folder)) as runtime:
            star = model_reader(runtime, runtime.find(STAR_MODEL))
            by_length = queue["model_text"].sort_values(key=lambda texts: texts.str.len())
            leans = pd.Series(star.read(by_length.tolist()), by_length.index)[queue.index]
        scores = {
            "star model": score.contradiction(given, leans.to_numpy()),
            "cleanlab": cleanlab_recipe.suspicion(embeddings, queue["rating"].to_numpy()),
            "cleanlab, two classes": two,
        }
        pd.DataFrame(scores).to_parquet(stored)
    return dict(pd.read_parquet(stored))


def describe_pooled(queue: pd.DataFrame) -> None:
    counted = queue[queue["counted"]]
    for name, side in (("rated high", 1), ("rated low", -1)):
        own = counted[counted["given"] * side > 0]
        found = own["suspect"] & own["is_mismatch"]
        mixed = queue[~queue["counted"] & (queue["given"] * side > 0)]
        print(
            f"{name}: precision {found.sum() / own['suspect'].sum():.3f} of "
            f"{own['suspect'].sum()}, recall {found.sum() / own['is_mismatch'].sum():.3f} of "
            f"{own['is_mismatch'].sum()}, M flagged {mixed['suspect'].sum()}"
        )
    bands = counted.groupby(pd.cut(counted["mismatch"], _BANDS, include_lowest=True))
    columns = {"score": ("mismatch", "mean"), "true": ("is_mismatch", "mean")}
    print(bands.agg(reviews=("mismatch", "size"), **columns).round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}; default: the real ones")
    add("--data", type=Path, required=True, help="where the public sets are")
    add("--out", type=Path, required=True, help="a folder for the audits")
    add("--effort", choices=EFFORTS, default="quick")
    add("--judge", default=AUTOMATIC, help="in place of the effort's own")
    add("--peers", action="store_true", help="score cleanlab and the star model alone too")
    arguments = parser.parse_args()
    curves, queues, precisions = curves_without(arguments.data, arguments.out), {}, {}
    for name in arguments.sets or REAL:
        judged = "" if arguments.judge == AUTOMATIC else f"+{Path(arguments.judge).name}"
        folder = arguments.out / f"{name}-{arguments.effort}{judged}"
        queue = audited(SETS[name](arguments.data), folder, arguments.effort, arguments.judge)
        queue = queues[name] = rescored(queue, curves.get(name, CURVES))
        methods = {"starlint": queue["mismatch"]} | parts(queue)
        methods |= peers(queue, folder) if arguments.peers else {}
        precisions[name] = {way: average_precision(queue, own) for way, own in methods.items()}
    print(pd.DataFrame(precisions).T.fillna("").to_string())
    lines = {name: counts(queue, spreads_without(queues, name)) for name, queue in queues.items()}
    print(pd.DataFrame(lines).T.to_string())
    describe_pooled(pd.concat([queues[name] for name in REAL if name in queues] or queues))
    print(f"SPREADS = {spreads_without(queues, None)}")
    print(f"CURVES = {pformat(curves[None], sort_dicts=False)}")


if __name__ == "__main__":
    main()
