"""Reads an audit's timeline, and writes its incidents for people and programs outside starlint."""

import pandas as pd

from starlint.core.analysis.groups import version_column
from starlint.core.analysis.reviews import is_complaint
from starlint.core.analysis.timeline import Timeline
from starlint.core.export.spreadsheet import write_csv
from starlint.core.store import files
from starlint.core.store.folder import INCIDENTS_FILE, AuditFolder
from starlint.core.store.masked import masked_original, with_masks
from starlint.core.store.origins import record_origins
from starlint.core.themes.theme import COMPLAINT
from starlint.core.verdicts.themes import shown_themes

# A name on more reviews than this stands for many people, as "A Google user" does.
_MOST_OF_ONE_AUTHOR = 50


def load_timeline(audit: AuditFolder, queue: pd.DataFrame) -> Timeline:
    """The timeline of an audit with this `queue`, in any order, with personal data masked."""
    column = version_column(audit.reading)
    origins = record_origins(audit)
    reviews = with_masks(audit, queue[["date", "rating", "text", "product", "suspect"]])
    # Until the queue is final, which reviews complain may yet change several times.
    complaint = is_complaint(queue, audit.scale) & (audit.summary() is not None)
    reviews = reviews.assign(complaint=complaint, author=_people(queue["author"]))
    reviews = reviews.join(origins, how="inner").sort_index()
    versions = pd.Series(dtype="str")
    if column is not None:
        versions = masked_original(audit, str(column))[reviews.index].loc[lambda cells: cells != ""]
    records = audit.records(["date", "rating"]).dropna(subset="rating")
    shown = shown_themes(audit)
    subjects = shown.members(COMPLAINT), shown.scores(COMPLAINT), shown.part_scores(COMPLAINT)
    distinct = records.join(origins, how="inner")
    repeats = len(records) - len(distinct)
    return Timeline(audit.scale, distinct, reviews, *subjects, versions, repeats)


def _people(authors: pd.Series) -> pd.Series:
    """A number for each review's author. One without a name of its own gets one to itself."""
    codes = pd.Series(pd.factorize(authors)[0], authors.index)
    shared = (authors == "") | (codes.map(codes.value_counts()) > _MOST_OF_ONE_AUTHOR)
    return codes.mask(shared, -1 - codes.index.to_series())


def write_incidents(audit: AuditFolder, queue: pd.DataFrame) -> None:
    """Writes `incidents.csv` for the audit's `queue`."""
    with files.replacing(audit.path / INCIDENTS_FILE) as draft:
        write_csv(load_timeline(audit, queue).incident_table, draft)
