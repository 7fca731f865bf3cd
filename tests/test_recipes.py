"""The recipes in docs/architecture.md, followed to the letter in a copy of the package.

A recipe is a heading "Adding a NAME" with a `python` block and a `diff` block, each of which names
its file in its first line. `recipes/NAME.py` then runs on the copy, with an `audit` to work on.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"(?ms)^## Adding an? ([a-z ]+)\n(.*?)(?=^## |\Z)", PAGE))
CHECKS = {path.stem: path for path in (ROOT / "tests" / "recipes").glob("*.py")}

# One process runs every check, as imports take most of the time.
RUNNER = """
import json, runpy, shutil, sys, traceback
from pathlib import Path
import starlint
from streamlit.testing.v1 import AppTest
from starlint.core.home import new_audit_folder
from starlint.pages import page_file

def draw(page, audit=None):
    test = AppTest.from_file(page_file(page), default_timeout=120)
    if audit:
        test.session_state["audit"] = audit.folder.name
    assert not test.run().exception, test.exception[0].value
    return test

given, failures = json.loads(sys.argv[1]), {}
assert Path(starlint.__file__).parent.parent == Path.cwd()
for name, path in given.pop("checks").items():
    audit = starlint.open_audit(shutil.copytree(given["finished"], new_audit_folder()))
    try:
        runpy.run_path(path)["check"](audit, draw, Path(given["export"]), given["options"])
    except Exception:
        failures[name] = traceback.format_exc()
Path("failures.json").write_text(json.dumps(failures))
"""


def follow(recipe, package):
    (new,), (diff,) = (
        re.findall(rf"(?s)```{kind}\n(.*?)```", recipe) for kind in ("python", "diff")
    )
    path = package / new.splitlines()[0].removeprefix("# ")
    assert not path.exists()
    path.write_text(new, encoding="utf-8")
    name, *lines = diff.splitlines(keepends=True)
    assert [line[0] for line in lines if line[0] in "+-"] == ["+"]
    before = "".join(line[1:] for line in lines if line[0] == " ")
    path = package / name.removeprefix("# ").strip()
    source = path.read_text(encoding="utf-8")
    assert source.count(before) == 1
    path.write_text(source.replace(before, "".join(line[1:] for line in lines)), encoding="utf-8")


@pytest.mark.slow
def test_each_recipe_reaches_its_page(finished_audit, short_export, tiny_options, tmp_path):
    package = tmp_path / "starlint"
    for name in ("core", "pages", "sample_data"):
        shutil.copytree(ROOT / name, package / name)
    shutil.copy(ROOT / "__init__.py", package)
    assert set(CHECKS) == set(RECIPES)
    for name in CHECKS:
        follow(RECIPES[name], package)
    given = {"finished": finished_audit.path, "export": short_export, "options": tiny_options}
    command = [sys.executable, "-c", RUNNER, json.dumps(given | {"checks": CHECKS}, default=str)]
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path),
        "STARLINT_HOME": str(tmp_path / "home"),
    }
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    failures = json.loads((tmp_path / "failures.json").read_text())
    assert not failures, "\n".join(failures.values())
