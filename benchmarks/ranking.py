"""How well starlint ranks and counts mismatches, with curves that were fitted on the other sets.

python -m benchmarks.ranking --data FOLDER --out FOLDER [OPTION...] [SET...]

An audit that is already in `--out` is kept, and its readers' leans are scored again.
"""

import argparse
from pathlib import Path
from pprint import pformat

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from starlint.core import jobs
from starlint.core.models.languages import sampled_languages
from starlint.core.preparation import prepare_audit
from starlint.core.ranking import score
from starlint.core.ranking.count import expected_count
from starlint.core.ranking.curves import CURVES, KINDS, Curves
from starlint.core.ranking.judges import find_judges, model_reader
from starlint.core.reviews import Choices, Scale, read_export
from starlint.core.settings import AUTOMATIC, EFFORTS, STAR_MODEL, Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.manifest import MANIFEST

from . import datasets

POOLED = ("cebab", *datasets.ENGLISH)
REAL = (*POOLED, *datasets.FOREIGN)
SETS = datasets.FIXED | datasets.PLANTED
_RESAMPLES, _BEYOND_HEAD = 200, 200
# A row labelled M is no mismatch, but most of those near the top are reports of a fault, which an
# auditor wants to see. At full weight they would push true mismatches below a suspect's score.
_MIXED_WEIGHT = 0.1
_BANDS = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1]


def audited(
    reviews: pd.DataFrame, folder: Path, effort: str = "quick", judge: str = AUTOMATIC
) -> pd.DataFrame:
    """The queue in the file's order, with the truth. Rows labelled M are not `counted`."""
    if not (folder / MANIFEST).exists() or not AuditFolder(folder).summary():
        export = reviews.filter(["title", "text", "rating"])
        choices = Choices(tuple(export.columns[:-1]), "rating", _ends(reviews))
        settings = Settings(effort, judge=judge)
        jobs.run(prepare_audit(folder, read_export(export, choices), settings), "queue")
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


def examples(queue: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """Contradiction by kind of reader, to fit curves on.

    The head alone would make a judge look surer than it is. So it also reads a sample of the
    rest, whose `stands_for` is the number of reviews that each stands for.
    """
    queue = queue[queue["given"] != 0]
    leans = pd.DataFrame(score.leans_by_kind(opinions(queue)), queue.index, KINDS)
    rest = queue[leans["judge"].isna() & ~queue["unread"]]
    texts = rest["model_text"].sample(min(len(rest), _BEYOND_HEAD), random_state=0)
    stored = folder.with_suffix(".beyond-head.parquet")
    if not stored.exists():
        with jobs.runtime_for(audit := AuditFolder(folder)) as runtime:
            judges = find_judges(runtime, audit.settings, sampled_languages(queue["model_text"]))
            read = {name: judge.read(texts.tolist()) for name, judge in judges.items()}
        pd.DataFrame(read, texts.index).to_parquet(stored)
    leans.loc[texts.index, "judge"] = pd.read_parquet(stored).mean(axis=1)
    stands_for = np.where(queue.index.isin(texts.index), len(rest) / max(len(texts), 1), 1)
    against = leans.mul(-np.sign(queue["given"]), axis=0)
    known = {"truth": queue["is_mismatch"], "counted": queue["counted"], "stands_for": stands_for}
    return against.assign(mild=score.mildness(queue["given"].to_numpy()), **known)


def fit_curves(sets: list[pd.DataFrame]) -> Curves:
    """A set weighs as the root of its number of mismatches, so that no one set decides."""
    weighted = [own.assign(weight=(20 / max(own["truth"].sum(), 20)) ** 0.5) for own in sets]
    pooled, curves = pd.concat(weighted), {}
    for kinds in CURVES:
        rows = pooled.dropna(subset=list(kinds))
        # The other languages' judges raise more false alarms. With no second reader to tell, those
        # would make a small English file's plain complaints fall short of being suspects.
        rows = rows[rows["is_english"]] if kinds == ("judge",) else rows
        weights = rows["weight"] * (rows["stands_for"] if "judge" in kinds else 1)
        weights *= np.where(rows["counted"], 1, _MIXED_WEIGHT)
        model = LogisticRegression(C=30).fit(rows[["mild", *kinds]], rows["truth"], weights)
        curves[kinds] = tuple(np.append(model.intercept_, model.coef_).round(2).tolist())
    return curves


def curves_without(data: Path, out: Path) -> dict[str | None, Curves]:
    """By the real set that was left out of the fit; None for the curves that starlint ships."""
    folders = {name: out / f"{name}-quick" for name in REAL}
    sets = {name: examples(audited(SETS[name](data), at), at) for name, at in folders.items()}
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


def counts(queue: pd.DataFrame) -> dict[str, object]:
    scale, counted = Scale(*_ends(queue)), queue[queue["counted"]]
    expected = expected_count(counted, scale)
    return {
        "reviews": len(queue),
        "true": counted["is_mismatch"].sum(),
        "expected": f"{expected.mismatches:.0f} ({expected.low}–{expected.high})",
        "expected with M": round(expected_count(queue, scale).mismatches),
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
        with jobs.runtime_for(AuditFolder(folder)) as runtime:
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
    print(pd.DataFrame({name: counts(queue) for name, queue in queues.items()}).T.to_string())
    if set(POOLED) <= set(queues):
        describe_pooled(pd.concat([queues[name] for name in POOLED]))
    print(f"CURVES = {pformat(curves[None], sort_dicts=False)}")


if __name__ == "__main__":
    main()
