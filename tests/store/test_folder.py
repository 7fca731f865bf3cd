import json

import pandas as pd
import pytest

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import current_verdicts, record
from starlint.core.reviews import Choices, read_export
from starlint.core.settings import Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.uploads import read_uploads

FRAME = pd.DataFrame({"rating": [5, 1], "text": ["Good pan", "Bad pan"], "title": ["Yes", "No"]})


@pytest.fixture
def judged(tmp_path):
    audit = AuditFolder.prepare(tmp_path, read_export(FRAME), Settings())
    audit.write_table("scores", pd.DataFrame({"mismatch": [0.1, 0.2]}))
    record(audit, [0], "right", "auditor")
    return audit


def test_the_same_reviews_resume_their_audit(judged):
    again = AuditFolder.prepare(judged.path, read_export(FRAME), Settings())
    assert again.created == judged.created
    assert again.table("scores") is not None


def test_other_settings_drop_the_results_and_keep_the_verdicts(judged):
    again = AuditFolder.prepare(judged.path, read_export(FRAME), Settings(seed=1))
    assert again.settings.seed == 1
    assert again.table("scores") is None
    assert current_verdicts(again)["verdict"].tolist() == ["right"]


def test_an_audit_is_never_overwritten_by_other_reviews(judged):
    with pytest.raises(StarlintError, match="other reviews"):
        AuditFolder.prepare(judged.path, read_export(FRAME[::-1]), Settings())
    with pytest.raises(StarlintError, match="holds verdicts"):
        AuditFolder.prepare(judged.path, read_export(FRAME, Choices(text=("text",))), Settings())
    assert AuditFolder(judged.path).records().equals(judged.records())
    assert judged.table("scores") is not None


@pytest.mark.parametrize("name", ["queue.csv", "reviews.parquet", "results/mine.txt"])
def test_a_users_own_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(StarlintError, match="Choose an empty"):
        AuditFolder.prepare(tmp_path, read_export(FRAME), Settings())
    assert (tmp_path / name).read_text() == "mine"


def test_an_audit_from_a_newer_release_is_refused_by_its_version(judged):
    manifest = judged.path / "audit.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(StarlintError, match="format version 99"):
        AuditFolder(judged.path)


def test_an_uploads_name_is_no_path():
    export = read_uploads([("../../x/reviews.csv", FRAME.to_csv(index=False).encode())], Choices())
    assert export.reading.files == ("_.._x_reviews.csv",)
