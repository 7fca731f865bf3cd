import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from core import jobs
from core.reviews import read_export
from core.settings import Settings
from core.workspace.folder import AuditFolder
from core.workspace.home import new_audit_folder

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public review data in ../shared, which the repository does not hold")
    return folder


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A home of the tests' own. Set STARLINT_TEST_HOME to keep its cache between runs."""
    folder = os.environ.get("STARLINT_TEST_HOME") or tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STARLINT_HOME", str(folder))
        yield Path(folder)


@pytest.fixture(scope="session")
def short_export(tmp_path_factory):
    """The sample's short reviews: enough to fine-tune on, and quick to read."""
    sample = pd.read_csv(ROOT / "sample_data" / "reviews.csv", keep_default_na=False)
    path = tmp_path_factory.mktemp("export") / "short.csv"
    sample[sample["text"].str.split().str.len() <= 14].to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def finished_audit(short_export, tmp_path_factory):
    """A standard audit with the default models. Tests that change it take `audit` instead."""
    path = tmp_path_factory.mktemp("finished")
    audit = AuditFolder.prepare(path, read_export([short_export]), Settings())
    jobs.run(audit)
    return audit


@pytest.fixture
def audit(finished_audit, home):
    """A copy of the finished audit, among those that the dashboard lists."""
    path = shutil.copytree(finished_audit.path, new_audit_folder())
    yield AuditFolder(path)
    shutil.rmtree(path, ignore_errors=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("CI"):
        pytest.skip("slow: set CI=true to run it")
