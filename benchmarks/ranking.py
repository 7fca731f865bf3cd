"""How well starlint's queue finds mismatches, beside its peers and its own parts.

python -m benchmarks.ranking --data FOLDER --out FOLDER [--seeds N] [--star-alone] [--fp32] [SET...]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score

from starlint.core import jobs
from starlint.core.audit import prepare_audit
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.pretrained import PretrainedModel
from starlint.core.progress import unwatched
from starlint.core.ranking import score as ranking
from starlint.core.ranking.stage import pretrained_leans
from starlint.core.reviews import read_export
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import STAR_MODEL, Settings
from starlint.core.store.folder import AuditFolder

from . import cleanlab_recipe, datasets

_RESAMPLES = 500


def figures(truth: np.ndarray, scores: np.ndarray) -> dict[str, str]:
    """Each with its 95% bootstrap interval."""

    def measure(rows: np.ndarray) -> list[float]:
        ranked = truth[rows][np.argsort(-scores[rows], kind="stable")]
        recall = ranked[: len(rows) // 20].sum() / ranked.sum()
        return [average_precision_score(truth[rows], scores[rows]), ranked[:50].mean(), recall]

    draws = np.random.default_rng(0).integers(len(truth), size=(_RESAMPLES, len(truth)))
    lows, highs = np.quantile([measure(rows) for rows in draws], [0.025, 0.975], axis=0)
    cells = map("{:.3f} ({:.2f}–{:.2f})".format, measure(np.arange(len(truth))), lows, highs)
    return dict(
        zip(["average precision", "precision, top 50", "recall, top 5%"], cells, strict=True)
    )


def ranked_by_starlint(export: Path, folder: Path, settings: Settings) -> AuditFolder:
    audit = prepare_audit(folder, read_export([export]), settings)
    jobs.run(audit, "queue")
    return audit


def scores_of(audit: AuditFolder) -> pd.DataFrame:
    queue = audit.queue()
    assert queue is not None
    return queue.sort_index().assign(given=lambda q: audit.reading.scale.lean(q["rating"].values))


def peers(queue: pd.DataFrame, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """On two classes, reviews at the middle are left out, and so come last."""
    sided, high = (queue["given"] != 0).to_numpy(), (queue["given"] > 0).to_numpy()
    two, fed = np.zeros((2, len(queue)))
    two[sided] = cleanlab_recipe.suspicion(embeddings[sided], high[sided])
    ours = expit(np.outer(queue["lean"][sided], [-5, 5]))
    fed[sided] = cleanlab_recipe.doubt(high[sided].astype(int), ours)
    return {
        "cleanlab's recipe": cleanlab_recipe.suspicion(embeddings, queue["rating"].to_numpy()),
        "the same on two classes": two,
        "cleanlab fed our probabilities": fed,
    }


def readers(queue: pd.DataFrame) -> pd.DataFrame:
    return queue.filter(like="lean_").rename(columns=lambda name: name.removeprefix("lean_"))


def parts(queue: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each signal alone, and the blend without it."""
    leans = readers(queue)
    whole = leans.columns[leans.notna().mean() > 0.95]  # All but a few in other languages.
    read = {f"{name} alone": leans[name].values for name in whole}
    read |= {f"without {name}": ranking.blend(leans.drop(columns=name)) for name in leans}
    found = {
        name: ranking.contradiction(queue["given"].values, each) for name, each in read.items()
    }
    return found | {"DSA3 alone": queue["dsa"].values, "RDE alone": queue["rde"].values}


def star_model_alone(audit: AuditFolder) -> np.ndarray:
    reviews = Reviews(audit.reviews(), audit.scale)
    with jobs.runtime_for(audit) as runtime:
        leans = pretrained_leans(runtime, runtime.find(STAR_MODEL), reviews.texts, unwatched)
    return ranking.contradiction(reviews.given, leans)


def second_opinion_in_fp32(queue: pd.DataFrame) -> np.ndarray:
    """The same blend, without the star model's int8 or bf16."""
    leans, read = readers(queue), queue["lean_pretrained"].notna()
    exact = PretrainedModel(find_checkpoint(STAR_MODEL)).read(queue["model_text"][read].tolist())
    leans.loc[read, "pretrained"] = exact.lean
    return ranking.contradiction(queue["given"].values, ranking.blend(leans))


def compare(
    name: str,
    reviews: pd.DataFrame,
    out: Path,
    embeddings: np.ndarray,
    star: bool = False,
    fp32: bool = False,
) -> None:
    export, truth = out / f"{name}.csv", reviews["is_mismatch"].to_numpy()
    reviews[["text", "rating"]].to_csv(export, index=False)
    audit = ranked_by_starlint(export, out / name, Settings())
    quick = ranked_by_starlint(export, out / f"{name}-quick", Settings("quick"))
    queue, summary = scores_of(audit), audit.summary() or {}
    methods = {"starlint": queue["mismatch"].values, "quick": scores_of(quick)["mismatch"].values}
    methods |= peers(queue, embeddings) | parts(queue)
    if star:
        methods["star model alone"] = star_model_alone(audit)
    if fp32:
        methods["star model in fp32"] = second_opinion_in_fp32(queue)
    table = {method: figures(truth, np.nan_to_num(s, nan=-2)) for method, s in methods.items()}
    print(f"\n{name}: {truth.sum()} mismatches in {len(truth):,} reviews")
    print(pd.DataFrame(table).T.to_string())
    print(f"suspects: {summary['suspects']}, of which true: {truth[queue['suspect']].sum()}")
    print("held out:", {figure: round(value, 3) for figure, value in summary["held_out"].items()})
    print(f"seconds: {summary['seconds']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, sets = parser.add_argument, datasets.FIXED | datasets.PLANTED
    add("sets", nargs="*", metavar="SET", help=f"of {', '.join(sets)}; default: all")
    add("--data", type=Path, required=True, help="where the public sets are")
    add("--out", type=Path, required=True, help="a folder for the audits")
    add("--seeds", type=int, default=3, help="plantings of each planted set")
    add("--star-alone", action="store_true", help="let the star model read every review too")
    add("--fp32", action="store_true", help="give the second opinion again in full precision")
    arguments = parser.parse_args()
    data, out = arguments.data, arguments.out
    out.mkdir(parents=True, exist_ok=True)
    for name in arguments.sets or sets:
        versions = {name: sets[name](data)}
        if name in datasets.PLANTED:
            planted = datasets.PLANTED[name]
            versions |= {f"{name}-{n}": planted(data, n) for n in range(1, arguments.seeds)}
        versions[name][["text", "rating"]].to_csv(out / f"{name}.csv", index=False)
        embeddings, seconds = cleanlab_recipe.timed(out / f"{name}.csv")
        print(f"\n{name}: cleanlab's recipe took {seconds:.0f} s", flush=True)
        for version, reviews in versions.items():
            compare(version, reviews, out, embeddings, arguments.star_alone, arguments.fp32)


if __name__ == "__main__":
    main()
