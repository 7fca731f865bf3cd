import pandas as pd
import pytest

import starlint
from starlint.core.home import new_audit_folder
from starlint.core.jobs import runner
from starlint.core.jobs.findings import find_all
from starlint.core.jobs.outputs import summarise
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.ranking.reasons import score_reviews
from starlint.core.reviews import Choices, Source, read_export
from starlint.core.settings import Settings
from starlint.core.store.results import SCORES
from starlint.core.store.status import Status


@pytest.fixture
def audit_of(home):
    """A ranked audit of one file's bytes, in which every text leans as its rating does."""
    made = []

    def make(name, content, text="text", rating="rating"):
        export = read_export([Source(name, content)], Choices((text,), rating, (1, 5)))
        audit = prepare_audit(new_audit_folder(), export, Settings(effort="quick"))
        ratings = audit.reviews()["rating"]
        leans = pd.DataFrame({"words": (ratings - 3) / 2})
        audit.results.write(SCORES, score_reviews(ratings, audit.scale, leans))
        with runner.runtime_for(audit) as runtime:
            find_all(runtime, audit)
            summarise(runtime, audit, backwards=False, left_out=None)
        audit.tasks.write(Status("done"))
        made.append(starlint.open_audit(audit.path))
        return made[-1]

    yield make
    for audit in made:
        audit.delete(verdicts=True)
