"""The installer, run.py, and its lock file."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest

import run


@pytest.fixture
def machine(monkeypatch):
    def describe(system, processor="x86_64", python="3.12.1", macos="15.1", folder="/starlint"):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: processor)
        monkeypatch.setattr(platform, "python_version_tuple", lambda: tuple(python.split(".")))
        monkeypatch.setattr(platform, "mac_ver", lambda: (macos, ("", "", ""), processor))
        monkeypatch.setattr(run, "allows_long_paths", lambda: False)
        monkeypatch.setattr(run, "VENV", Path(folder, ".venv"))

    return describe


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ({"system": "Darwin"}, "Intel Macs are not supported"),
        ({"system": "Darwin", "processor": "arm64", "macos": "13.6"}, "macOS 14"),
        ({"system": "Windows", "folder": "a" * 70}, "3 characters too long"),
        ({"system": "Linux", "python": "3.10.4"}, "this is 3.10"),
        ({"system": "Linux", "python": "3.15.0"}, "3.11 to 3.14"),
    ],
)
def test_a_machine_that_cannot_install_is_told_why(machine, description, cause):
    machine(**description)
    with pytest.raises(SystemExit, match=cause):
        run.check_machine()


@pytest.mark.parametrize(
    "description",
    [
        {"system": "Darwin", "processor": "arm64"},
        {"system": "Windows", "folder": "a" * 67},
        {"system": "Linux", "processor": "aarch64", "folder": "a" * 200},
    ],
)
def test_other_machines_pass(machine, description):
    machine(**description)
    assert run.check_machine() is None


@pytest.mark.skipif(os.name == "nt", reason="Windows copies the interpreter")
def test_the_environments_python_is_a_link(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr("venv.EnvBuilder._setup_pip", lambda *arguments: None)  # It takes seconds.
    run.create_venv()
    assert (tmp_path / "bin" / "python").is_symlink()


def test_a_changed_dependency_makes_the_lock_stale(tmp_path, monkeypatch):
    project = Path(shutil.copy(run.ROOT / "pyproject.toml", tmp_path))
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "LOCK", tmp_path / "requirements.lock")
    run.LOCK.write_text(run.lock_stamp())
    project.write_text(project.read_text().replace("line-length = 100", "line-length = 90"))
    run.check_lock()
    project.write_text(project.read_text().replace('"numpy>=', '"numpy>'))
    with pytest.raises(SystemExit, match=r"stale.*dependencies\.py lock"):
        run.check_lock()


def test_the_lock_holds_only_versions_from_pypi():
    pins = [line for line in run.LOCK.read_text().splitlines() if not line.startswith("#")]
    assert run.TORCH in pins
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", pin) for pin in pins)


def test_checklist_is_installed_only_on_request(monkeypatch):
    asked = []
    monkeypatch.setattr(run, "install", lambda extras: None)
    monkeypatch.setattr(run, "pip_install", lambda *arguments, **_: asked.extend(arguments))
    assert run.main(["install"]) == 0 and not asked
    assert run.main(["install", "--checklist"]) == 0 and run.CHECKLIST in asked
    with pytest.raises(SystemExit, match="only --checklist"):
        run.main(["install", "--check-list"])
