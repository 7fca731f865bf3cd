"""Downloads from a stand-in for the model hub, by the hub's real client."""

import hashlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.stand_ins import Handler, serving

COMMIT = "c" * 40
FILES = {
    "config.json": b"{}",
    "model.safetensors": bytes(range(256)) * 400,
    "tokenizer.json": b"{}",
    "tokenizer_config.json": b'{"do_lower_case": true}',
}
FIND = """
import sys
from starlint.core.models.checkpoint import ModelUnavailable, find_checkpoint
for name in sys.argv[1:]:
    try:
        print(find_checkpoint(name).folder)
    except ModelUnavailable as error:
        print(error)
"""


class Hub(Handler):
    """Every model has `FILES`. The server stops halfway through the one that is `stalling`."""

    def do_GET(self):
        path, hub = self.path.partition("?")[0], self.server
        has_token = self.headers["Authorization"] == "Bearer hf_test"
        if "private" in path and not has_token:
            return self.reply(401, {}, {"X-Error-Code": "RepoNotFound"})
        if "/tree/" in path:
            listed = [{"path": name, "size": len(content)} for name, content in FILES.items()]
            return self.reply(200, [file | {"type": "file", "oid": "0" * 40} for file in listed])
        if path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in FILES]
            return self.reply(200, {"id": "lab/model", "sha": COMMIT, "siblings": siblings})
        if "gated" in path and not has_token:
            return self.reply(401, {}, {"X-Error-Code": "GatedRepo"})
        content = FILES[name := path.rpartition("/")[2]]
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(name.encode()).hexdigest()}
        if (self.command, name) == ("GET", hub.stalling):
            cut = content[: len(content) // 2]
            self.reply(200, cut, headers | {"Content-Length": len(content)})
            hub.stalled.set()
            return hub.released.wait(60)
        return self.reply(200, content, headers)

    do_HEAD = do_GET


@pytest.fixture
def hub():
    with serving(Hub, stalling=None, stalled=threading.Event(), released=threading.Event()) as hub:
        yield hub
        hub.released.set()


@pytest.fixture
def find(hub, tmp_path):
    """Starts a process that looks for models, as the client reads its variables on import."""

    def start(*names, **variables):
        own = {k: v for k, v in os.environ.items() if not k.upper().startswith(("HF_", "HUGGING"))}
        own |= {"HF_ENDPOINT": hub.address, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-c", FIND, *names]
        return subprocess.Popen(command, env=own | variables, stdout=subprocess.PIPE, text=True)

    return start


def files_found(process):
    return {
        path.name: path.read_bytes() for path in Path(process.communicate()[0].strip()).iterdir()
    }


def test_a_gated_or_private_model_asks_for_a_token_and_comes_with_one(find):
    gated, private = find("lab/gated", "lab/private").communicate()[0].splitlines()
    assert "HF_TOKEN" in gated and "hf auth login" in private
    assert files_found(find("lab/gated", HF_TOKEN="hf_test")) == FILES


@pytest.mark.parametrize(
    "name", ["model.safetensors", pytest.param("tokenizer_config.json", marks=pytest.mark.slow)]
)
def test_an_interrupted_download_is_never_used_and_is_finished_next_time(hub, find, name):
    hub.stalling = name
    with find("lab/model") as process:
        has_stalled = hub.stalled.wait(60)
        process.kill()
    assert has_stalled
    assert "could not be downloaded" in find("lab/model", HF_HUB_OFFLINE="1").communicate()[0]
    hub.stalling = None
    assert files_found(find("lab/model")) == FILES
