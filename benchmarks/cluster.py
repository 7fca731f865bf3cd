"""Ray's overhead, on a cluster of one worker that this starts on loopback. Linux only.

OMP_NUM_THREADS=1 python -m benchmarks.cluster --data DATA --out NEW_FOLDER
"""

import argparse
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from starlint.core.jobs.cluster import Cluster
from starlint.core.progress import no_progress
from starlint.core.store.cache import TextFunction
from starlint.core.store.results import SCORES

from . import datasets
from .command import timed_audit

# On loopback, with no statistics, and with workers that don't give way to other programs.
_RAY_SETTINGS = [
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER",
    "RAY_USAGE_STATS_ENABLED",
    "RAY_worker_niceness",
]
_SENT, _SHARD, _WIDTH = 100_000, 1000, 384


@contextmanager
def loopback_cluster(workers: int = 1) -> Iterator[str]:
    os.environ.update(dict.fromkeys(_RAY_SETTINGS, "0"))
    from ray._private.node import Node
    from ray.cluster_utils import Cluster as Nodes

    # Ray's own server asks cloud providers' metadata services where it runs. Nothing here needs it.
    setattr(Node, "start_api_server", lambda *arguments, **options: None)  # noqa: B010
    head = {"num_cpus": workers, "node_ip_address": "127.0.0.1", "include_dashboard": False}
    nodes = Nodes(initialize_head=True, head_node_args=head | {"object_store_memory": 10**9})
    try:
        yield nodes.address
    finally:
        nodes.shutdown()


@contextmanager
def measured(name: str) -> Iterator[None]:
    """Prints the processor time of this process and all below it, looked at twice a second."""

    def used() -> dict[int, float]:
        seconds = {os.getpid(): time.process_time() - looking[0]}
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                seconds[process.pid] = sum(process.cpu_times()[:2])
        return seconds

    def watch() -> None:
        while not done.wait(0.5):
            after.update(used())
            looking[0] = time.thread_time()

    looking, done, started = [0.0], threading.Event(), time.monotonic()
    before = used()
    after, watcher = dict(before), threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    seconds = sum((after | used()).values()) - sum(before.values())
    print(f"{name}: {seconds:.0f} processor s, in {time.monotonic() - started:.0f} s", flush=True)


def send(address: str, texts: list[str]) -> None:
    """Has the worker return an encoder's worth of zeros for each text, so all is overhead."""
    width = _WIDTH

    def load() -> TextFunction:
        return lambda texts, progress: {"activations": np.zeros((len(texts), width), np.float32)}

    with closing(Cluster(address)) as cluster:
        cluster.read(load, _SHARD, texts[:1], no_progress)
        at_once = _SHARD * cluster.shards_per_round
        with measured(f"sending {len(texts):,} reviews and their activations"):
            for start in range(0, len(texts), at_once):
                cluster.read(load, _SHARD, texts[start : start + at_once], no_progress)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the audits")
    given = parser.parse_args()
    export = given.out / "apps.csv"
    given.out.mkdir(parents=True)
    datasets.labelled("apps_english", given.data)[["text", "rating"]].to_csv(export, index=False)

    with measured("a quick audit"):
        alone = timed_audit(export, given.out / "alone", "apps", "quick")
    with loopback_cluster() as address:
        with measured("the same through Ray"):
            spread = timed_audit(export, given.out / "ray", "apps", "quick", "--ray", address)
        send(
            address, datasets.recombined(datasets.all_clothing(given.data), _SENT)["text"].tolist()
        )
    one, other = (each.audit.results.read(SCORES) for each in (alone, spread))
    print(f"alone: {alone}\nthrough Ray: {spread}")
    print(
        f"scores differ by at most {(one['mismatch'] - other['mismatch']).abs().max():.3f}, and "
        f"{(one['suspect'] != other['suspect'].reindex(one.index)).sum()} suspects differ"
    )


if __name__ == "__main__":
    main()
