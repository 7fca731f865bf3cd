"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from starlint.core.cli import build_parser, main
from starlint.core.store.results import DECLARED

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def beside_an_export(real_audit, short_export, tmp_path, monkeypatch):
    """The real audit has filled the cache for this export."""
    (tmp_path / "sample_data").mkdir()
    for name in ("reviews.csv", "sample_data/reviews.csv"):
        shutil.copy(short_export, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_readmes_audit_writes_its_report(beside_an_export):
    for line in examples("README.md", "sh")[1].splitlines():
        assert main(shlex.split(line.removeprefix("python run.py"))) == 0
    assert "contradicts the text" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_references_commands_run(beside_an_export):
    (commands,) = examples("docs/reference.md", "sh")
    for line in commands.splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert Path("scored.xlsx").exists() and not Path("my-audit").exists()


@pytest.mark.slow
def test_the_references_python_runs(beside_an_export, capsys):
    (code,) = examples("docs/reference.md", "python")
    exec(code, {})
    assert re.search(r"(?s)\d+ suspects.*suggested_rating.*success_rate", capsys.readouterr().out)


def test_the_architecture_names_every_layer_and_result():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    layers = {path.name for path in (ROOT / "core").glob("[a-z]*")}
    assert layers <= set(re.findall(r"`([\w.]+)/?`", page))
    listed = re.findall(r"(?m)^\| (`.*?`) \|", page.split("## Results")[1].split("##")[0])
    assert set(re.findall(r"\w+", " ".join(listed))) == {result.name for result in DECLARED}


def test_the_example_secrets_have_what_sign_in_needs():
    secrets = tomllib.loads(*examples("docs/deployment.md", "toml"))
    assert secrets["auth"]["redirect_uri"].endswith("/oauth2callback")
    assert isinstance(secrets["starlint"]["allowed"], list)


def test_every_flag_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for command in build_parser()._subparsers._group_actions[0].choices.values():
        flags = {flag for action in command._actions[1:] for flag in action.option_strings}
        assert flags <= set(re.findall(r"--[a-z-]+", reference))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
