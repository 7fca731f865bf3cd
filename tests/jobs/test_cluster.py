import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.models.inference import server_leans
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Tracker, no_progress
from starlint.core.store.cache import Cache

ROOT = Path(__file__).parents[2]
# On loopback, with no statistics, and with workers that don't give way to the other tests.
RAY_SETTINGS = dict.fromkeys(
    ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "RAY_USAGE_STATS_ENABLED", "RAY_worker_niceness"], "0"
)

AUDIT_THAT_LOSES_A_NODE = """
import subprocess, sys, time
from contextlib import closing
from functools import partial
import numpy as np
import psutil
import pytest
from ray._private.node import Node
from ray.cluster_utils import Cluster
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.jobs.cluster import Cluster as Workers
from starlint.core.models.devices import current_choice

# Ray's own server asks cloud providers' metadata services where it runs. Nothing here needs it.
Node.start_api_server = lambda *arguments, **options: None
small = {"num_cpus": 1, "object_store_memory": 200_000_000, "node_ip_address": "127.0.0.1"}
small["num_gpus"] = 1  # Ray only counts them, so the machine needs none.
cluster = Cluster(initialize_head=True, head_node_args=small | {"include_dashboard": False})
try:
    doomed = cluster.add_node(**small)
    raylet = psutil.Process(doomed.all_processes["raylet"][0].process.pid)

    def device_reader():
        name = current_choice().name
        return lambda texts, progress: {"device": np.array([name] * len(texts))}

    with closing(Workers(cluster.address)) as workers:
        for gpu, device in ((False, "cpu"), (True, "auto")):
            found = workers.read(partial(device_reader), 1, ["a"], lambda share: None, gpu)
            assert found["device"].tolist() == [device]

        def refuse(item, device):
            raise StarlintError(f"{item} on {device}")

        with pytest.raises(StarlintError, match="^one on cpu$"):
            list(workers.run_each(refuse, ["one"], "cpu", memory=10**15))

    def reads_with_a_model():
        try:
            return any("libtorch" in open(f"/proc/{c.pid}/maps").read() for c in raylet.children())
        except OSError:
            return False

    code = "import sys; from starlint.core.cli import main; sys.exit(main())"
    export, out, *options = [*sys.argv[1:], "--ray", cluster.address]
    audit = subprocess.Popen([sys.executable, "-c", code, "audit", export, "--out", out, *options])
    while not reads_with_a_model():
        assert audit.poll() is None, "the second node was never given a shard"
        time.sleep(0.5)
    cluster.remove_node(doomed, allow_graceful=False)
    assert audit.wait() == 0
    sys.exit(main(["shards", export, "--out", f"{out}-shards", *options]))
finally:
    cluster.shutdown()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs several nodes on Linux alone")
def test_a_cluster_that_loses_a_node_gives_the_same_queue(
    tiny_flags, tiny_options, short_export, tmp_path
):
    if not (find_spec("ray") or os.environ.get("CI")):
        pytest.skip("needs the extra `ray`")
    options = ["--effort=quick", "--device=cpu", *tiny_flags]
    subprocess.run(
        [sys.executable, "-c", AUDIT_THAT_LOSES_A_NODE, short_export, tmp_path / "audit", *options],
        cwd=ROOT,
        env=os.environ | RAY_SETTINGS | {"STARLINT_HOME": str(tmp_path / "home")},
        check=True,
        timeout=600,
    )
    spread = starlint.open_audit(tmp_path / "audit")
    alone = starlint.audit(short_export, effort="quick", **tiny_options)
    pd.testing.assert_frame_equal(spread.queue, alone.queue)
    (shard,) = (tmp_path / "audit-shards" / "audits").iterdir()
    pd.testing.assert_frame_equal(starlint.open_audit(shard).queue, alone.queue)


def test_every_round_sends_the_same_loader_so_that_workers_keep_their_model(tmp_path):
    sent = []

    def read(load, shard_size, texts, progress, gpu):
        sent.append(load)
        return {"leans": np.zeros(len(texts))}

    cluster = SimpleNamespace(read=read, shards_per_round=1)
    runtime = Runtime(Cache(tmp_path), Tracker(print), cluster)
    load = partial(server_leans, "never asked")
    for text in ("one round", "the next"):
        runtime.read_texts(load, pd.Series([text]), 1, no_progress)
    assert len(sent) == 2 and sent[0] is sent[1]


def test_without_ray_the_extra_is_named(short_export, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert main(["audit", str(short_export), "--out", str(tmp_path), "--ray", "127.0.0.1:1"]) == 2
    assert '".[ray]"' in capsys.readouterr().err
