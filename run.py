"""Installs starlint into .venv on first use, and then runs it.

python run.py              opens the dashboard
python run.py test [ARG]   runs the tests, with pytest's arguments
python run.py install      only installs, with the tools for development
python run.py install --checklist    and CheckList, which then makes the attacks' typos
python run.py audit ...    runs any other starlint command
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"
CHECKLIST = "checklist==0.0.11"
# CheckList's setup.py installs Jupyter, and puts an extension into the user's Jupyter folder, in a
# way that Jupyter no longer has. Run before it, this skips both.
WITHOUT_JUPYTER = """\
import subprocess, sys, unittest.mock
subprocess.check_call = sys.modules["notebook"] = unittest.mock.Mock()
"""
# Below site-packages, in torch's Windows wheel; and the most that Windows allows by default.
TORCH_LONGEST_PATH, WINDOWS_LONGEST_PATH = 167, 259


def check_machine() -> None:
    """Exits with the cause and the way out where the installation is bound to fail."""
    python = ".".join(platform.python_version_tuple()[:2])
    if python not in PYTHONS:
        sys.exit(
            f"run.py needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {python}. "
            "Install one of those from python.org, and run this with it."
        )
    if platform.system() == "Darwin":
        if platform.machine() != "arm64":
            sys.exit(
                "Intel Macs are not supported, as torch is no longer built for them. If this Mac "
                "has Apple Silicon, this Python is an Intel one: install one for arm64."
            )
        if int(platform.mac_ver()[0].split(".")[0]) in range(11, 14):
            sys.exit("torch needs macOS 14 or later. Update macOS, and run this again.")
    if platform.system() == "Windows" and not allows_long_paths():
        excess = len(f"{VENV}/Lib/site-packages/") + TORCH_LONGEST_PATH - WINDOWS_LONGEST_PATH
        if excess > 0:
            sys.exit(
                f"This folder's path is {excess} characters too long for torch's files on Windows. "
                "Move it to a shorter one, such as C:\\starlint, or switch on Windows' long paths."
            )


def allows_long_paths() -> bool:
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.ntdll.RtlAreLongPathsEnabled() & 0xFF)
    return False


def lock_stamp() -> str:
    """The lock file's line that says which dependencies it was made for."""
    import tomllib  # An older Python must get as far as `check_machine`.

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = repr([project["dependencies"], project["optional-dependencies"], TORCH])
    return f"# For dependencies {hashlib.sha256(wanted.encode()).hexdigest()[:16]}"


def check_lock() -> None:
    if lock_stamp() not in LOCK.read_text(encoding="utf-8").splitlines():
        sys.exit(
            f"{LOCK.name} is stale: the dependencies in pyproject.toml have changed. "
            "Renew it with `python .ci/dependencies.py lock`, which needs uv and packaging."
        )


def pip_install(*arguments: str, check: bool = True, **variables: str) -> bool:
    """Every version comes from the lock file. Without `check`, a failure is silent."""
    command = [str(PROGRAMS / "python"), "-m", "pip", "install", "--constraint", LOCK.name]
    errors = None if check else subprocess.DEVNULL
    done = subprocess.run(
        [*command, *arguments], cwd=ROOT, env=os.environ | variables, check=check, stderr=errors
    )
    return done.returncode == 0


def create_venv() -> None:
    """A copied interpreter can lose its libraries, as uv's does on macOS, so it is linked."""
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")


def install_torch() -> None:
    """PyPI's torch brings gigabytes of CUDA on Linux, GPU or not, and none on Windows."""
    has_gpu = shutil.which("nvidia-smi") is not None
    # torch's own index lacks the locked versions of its dependencies, which follow from PyPI.
    from_index = ("--no-deps", TORCH, "--index-url")
    if sys.platform == "linux" and not has_gpu:
        # A mirror or a local folder that pip is set up with may have this build already.
        if not pip_install("--no-deps", f"{TORCH}+cpu", check=False):
            pip_install(*from_index, f"{TORCH_INDEX}cpu")
    elif sys.platform == "win32" and has_gpu:
        pip_install(*from_index, f"{TORCH_INDEX}cu130")


def install(extras: str) -> None:
    """Does nothing if this was done for the present pyproject.toml and lock file."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes() + extras.encode()
    done = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if done.exists():
        return
    check_machine()
    check_lock()
    if not any(VENV.glob("installed-*")):
        create_venv()
    install_torch()
    pip_install("--editable", f".{extras}")
    done.touch()


def install_checklist() -> None:
    """Without its dependencies, as its typos and contractions need only NumPy."""
    pip_install("setuptools")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(WITHOUT_JUPYTER, encoding="utf-8")
        pip_install("--no-deps", "--no-build-isolation", CHECKLIST, PYTHONPATH=folder)


def run_tests(arguments: list[str]) -> int:
    """In two processes, each with half of the cores."""
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) // 2))}
    pytest = [str(PROGRAMS / "python"), "-m", "pytest", "--numprocesses=2", "--dist=worksteal"]
    return subprocess.call([*pytest, *arguments], cwd=ROOT, env=threads | os.environ)


def main(arguments: list[str]) -> int:
    command, *rest = arguments or ["serve"]
    if command == "install" and rest not in ([], ["--checklist"]):
        sys.exit(f"`install` takes only --checklist, not {' '.join(rest)}.")
    try:
        install("[dev]" if command in ("test", "install") else "")
        if command == "install" and rest:
            install_checklist()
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
