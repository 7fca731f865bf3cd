"""Locks the dependencies, and checks them. It needs uv and packaging, which .venv has.

python .ci/dependencies.py lock [--upgrade]   renews requirements.lock
python .ci/dependencies.py wheels             resolves the lock to wheels on every platform
python .ci/dependencies.py floors             installs the lowest versions into .venv/floors
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import distributions
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from run import LOCK, PYTHONS, ROOT, TORCH, VENV, check_lock, lock_stamp

PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
FLOORS = VENV / "floors"
COMPILE = ("compile", "--no-header", "--no-annotate", "--extra=dev")


def uv_pip(*arguments: str, given: str = "") -> str:
    """Runs `uv pip` with wheels only, and returns its error, if any. `-` is the file `given`."""
    command = [sys.executable, "-m", "uv", "pip", *arguments, "--quiet", "--only-binary=:all:"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(
        command, cwd=ROOT, env=environment, input=given, text=True, capture_output=True
    )
    return (done.stderr or "uv failed.") if done.returncode else ""


def lock(*options: str) -> None:
    """Keeps the versions that still fit, unless told to upgrade."""
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_bytes(LOCK.read_bytes() if LOCK.exists() else b"")
        everywhere = ("--universal", f"--python-version={PYTHONS[0]}", "--extra=ray")
        files = ("pyproject.toml", "--constraints=-", f"--output-file={pins}")
        if error := uv_pip(*COMPILE, *everywhere, *files, *options, given=TORCH):
            sys.exit(error)
        heading = "# Written by `python .ci/dependencies.py lock`."
        LOCK.write_text(f"{heading}\n{lock_stamp()}\n{pins.read_text()}", newline="\n")
    wheels()


def wheels() -> None:
    check_lock()
    for platform, python in product(PLATFORMS, PYTHONS):
        target = (f"--python-platform={platform}", f"--python-version={python}")
        resolve = (*COMPILE, *target, "pyproject.toml", f"--constraints={LOCK.name}")
        # What earlier targets fetched is nearly always enough, and far quicker to ask.
        if uv_pip(*resolve, "--offline") and (error := uv_pip(*resolve)):
            sys.exit(f"For Python {python} on {platform}:\n{error}")


def floors() -> None:
    """With that folder on PYTHONPATH, the tests run on them. The locked torch is the lowest."""
    lowest = ("--resolution=lowest-direct", "--excludes=-", "--requirements=pyproject.toml")
    target = (f"--python={sys.executable}", f"--target={FLOORS}", "--exact", "--upgrade")
    if error := uv_pip("install", *lowest, *target, given="torch"):
        sys.exit(error)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for requirement in map(Requirement, project["dependencies"]):
        found = next(distributions(name=requirement.name, path=[str(FLOORS), *sys.path]))
        lowest_tested = Version(Version(found.version).base_version)
        if lowest_tested not in [Version(bound.version) for bound in requirement.specifier]:
            sys.exit(f"{requirement} is tested from {found.version} only. Make that its floor.")


if __name__ == "__main__":
    commands = {"lock": lock, "wheels": wheels, "floors": floors}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
