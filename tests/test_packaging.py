import ast
import os
import shutil
import site
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from benchmarks.server import dashboard

ROOT = Path(__file__).parent.parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent for top in ("core", "pages") for path in (ROOT / top).rglob("*.py")}
    names = {".".join(("starlint", *folder.relative_to(ROOT).parts)) for folder in folders}
    assert set(listed) == {"starlint", *names}


def test_core_imports_neither_streamlit_nor_a_second_copy_of_itself():
    for path in (ROOT / "core").rglob("*.py"):
        assert not {"streamlit", "pages", "core"} & set(imports(path)), path


def test_nothing_that_a_page_imports_loads_torch():
    pages = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py")]
    statements = {
        ast.unparse(node)
        for page in pages
        for node in ast.parse(page.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ImportFrom) and not node.level
    }
    code = "\n".join([*statements, "import sys", "assert 'torch' not in sys.modules"])
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.slow
def test_a_copy_installed_from_git_audits_and_serves(tmp_path, browser):
    # The new environment borrows this one's libraries, but not its editable starlint.
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    target = f"git+{ROOT.as_uri()}"  # pip builds the wheel, and installs that.
    subprocess.run(
        [*pip, "--python", programs / "python", "install", "--no-deps", target], check=True
    )
    (installed,) = (tmp_path / "env").glob("**/site-packages/starlint")
    (installed.parent / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    starlint = shutil.which("starlint", path=programs)
    (tmp_path / "shop.csv").write_text("rating,text\n5,Works well.\n5,Awful and broken.\n")
    subprocess.run([starlint, "audit", "shop.csv", "--out", "audit"], cwd=tmp_path, check=True)
    with dashboard([starlint, "serve", "audit", "--port"], tmp_path) as address:
        tab = browser.new_page()
        tab.goto(f"{address}/triage")
        expect(tab.get_by_text("Awful and broken.").first).to_be_visible()
        tab.get_by_role("link", name="Upload").click()
        tab.get_by_role("button", name="Try the sample").click()
        expect(tab.get_by_text("computed earlier")).to_be_visible()
        tab.close()


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [*project["dependencies"], *project["optional-dependencies"]["ray"]]
    declared = {canonicalize_name(Requirement(each).name) for each in listed}
    sources = [ROOT / "app.py", *(ROOT / "core").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]
    # CheckList can't be declared, as it does not install beside current libraries.
    exempt = {*sys.stdlib_module_names, "starlint", "checklist"}
    providers = packages_distributions()
    for module in {module for path in sources for module in imports(path)} - exempt:
        assert declared & set(map(canonicalize_name, providers.get(module, [module]))), module
