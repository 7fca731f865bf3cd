import pytest

from starlint.core.reviews import Choices, read_export


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes as a file and reads it, with any choices."""

    def save_and_read(content, name="reviews.csv", **choices):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_export([path], Choices(**choices))

    return save_and_read
