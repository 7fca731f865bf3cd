"""The dashboard's pages. They draw; `core` computes."""

from pathlib import Path


def page_file(name: str) -> Path:
    """A page's script: `NAME.py`, or `NAME/page.py` if the page has parts of its own."""
    path = Path(__file__).with_name(name)
    return path / "page.py" if (path / "page.py").exists() else path.with_suffix(".py")
