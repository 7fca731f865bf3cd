"""Installs starlint into .venv on first use, and then runs it.

python run.py              opens the dashboard
python run.py test [ARG]   runs the tests, with pytest's arguments
python run.py install      only installs, with the tools for development
python run.py audit ...    runs any other starlint command
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PIP_INSTALL = [str(PROGRAMS / "python"), "-m", "pip", "install"]

TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"


def install_torch() -> None:
    """PyPI's torch brings gigabytes of CUDA on Linux, GPU or not, and none on Windows."""
    has_gpu = shutil.which("nvidia-smi") is not None
    if sys.platform == "linux" and not has_gpu:
        # A mirror or a local folder that pip is set up with may have this build already.
        if subprocess.run([*PIP_INSTALL, f"{TORCH}+cpu"], stderr=subprocess.DEVNULL).returncode:
            subprocess.run([*PIP_INSTALL, TORCH, "--index-url", f"{TORCH_INDEX}cpu"], check=True)
    elif sys.platform == "win32" and has_gpu:
        subprocess.run([*PIP_INSTALL, TORCH, "--index-url", f"{TORCH_INDEX}cu130"], check=True)


def install(extras: str) -> None:
    """Does nothing if this was done for the present pyproject.toml."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    done = VENV / f"installed-{wanted[:12]}"
    if done.exists():
        return
    if not any(VENV.glob("installed-*")):
        venv.create(VENV, with_pip=True)
        install_torch()
    subprocess.run([*PIP_INSTALL, "--editable", f".{extras}"], cwd=ROOT, check=True)
    done.touch()


def run_tests(arguments: list[str]) -> int:
    """In two processes, each with half of the cores."""
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) // 2))}
    pytest = [str(PROGRAMS / "python"), "-m", "pytest", "--numprocesses=2", "--dist=worksteal"]
    return subprocess.call([*pytest, *arguments], cwd=ROOT, env=threads | os.environ)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything checks it)
        sys.exit(f"starlint needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    command, *rest = arguments or ["serve"]
    try:
        install("[dev]" if command in ("test", "install") else "")
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the reason is above. Run this again once it is mended.")
    if command == "install":
        return 0
    if command == "test":
        return run_tests(rest)
    return subprocess.call([PROGRAMS / "starlint", command, *rest])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
