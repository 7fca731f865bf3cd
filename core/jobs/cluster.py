"""Has a Ray cluster read an audit's texts, or run whole audits."""

import io
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.devices import AUTO, CPU, DeviceChoice, current_choice, using_device
from starlint.core.models.protocols import Arrays, Loader, TextFunction
from starlint.core.progress import Progress, no_progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_PLACE = "place"
# Results are stored after each round, and workers idle only while a round's last shards end.
_SHARDS_PER_CORE = 16


class Cluster:
    """A connection to a Ray cluster."""

    def __init__(self, address: str) -> None:
        """This machine must be one of the cluster's nodes."""
        try:
            import ray
            import ray.data
        except ImportError:
            raise StarlintError(
                "--ray needs Ray, which is not installed. In starlint's folder, run "
                '`pip install ".[ray]"`; see docs/deployment.md.'
            ) from None
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError) as error:
            raise StarlintError(
                f"No Ray cluster answers at {address}. Give the address that `ray start --head` "
                "printed, as HOST:PORT, and run this on one of the cluster's machines."
            ) from error
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        ray.data.DataContext.get_current().enable_progress_bars = False
        self._ray, self._sent = ray, lru_cache(1)(ray.put)
        self.shards_per_round = _SHARDS_PER_CORE * int(ray.cluster_resources().get("CPU", 1))

    def close(self) -> None:
        self._ray.shutdown()

    def read(
        self, load: Loader, shard_size: int, texts: list[str], progress: Progress, gpu: bool = False
    ) -> Arrays:
        """As `load()(texts, progress)`. Ray reads a lost worker's shards again on another.

        With `gpu`, each worker asks for one, if the cluster has any and the user allows them.
        """
        parts: list[Arrays] = []
        shards = _shards(texts, shard_size)
        gpu = gpu and self._offers_gpu(current_choice().name)
        dataset: Any = self._ray.data.from_items(shards, override_num_blocks=len(shards))
        reading = dataset.map(
            _read_shard, fn_args=[self._sent(load)], num_cpus=1, num_gpus=int(gpu)
        )
        for result in reading.iter_rows():
            if result["problem"]:
                raise StarlintError(f"On a machine of the cluster: {result['problem']}")
            parts.append(dict(np.load(io.BytesIO(result["arrays"]), allow_pickle=False)))
            progress(sum(len(part[_PLACE]) for part in parts) / len(texts))
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        order = np.argsort(found.pop(_PLACE))
        return {name: lines[order] for name, lines in found.items()}

    def run_each(
        self, work: Callable[[Item, str], Outcome], items: Sequence[Item], device: str, memory: int
    ) -> Iterator[Outcome]:
        """`work(item, device)` for each item, as they end. Ray starts a lost worker's again.

        Each gets one core, `memory` bytes and, unless `device` is the processor, a GPU if any.
        """
        ray, gpu = self._ray, self._offers_gpu(device)
        # Ray would wait for ever for more memory than any machine has.
        memory = min(memory, max(int(node["Resources"].get("memory", 0)) for node in ray.nodes()))
        needs = {"num_cpus": 1, "num_gpus": int(gpu), "memory": memory, "max_calls": 1}
        task = ray.remote(**needs)(lambda item: work(item, AUTO if gpu else CPU))
        waiting = [task.remote(item) for item in items]
        while waiting:
            ended, waiting = ray.wait(waiting)
            try:
                yield ray.get(ended[0])
            except StarlintError as error:  # Ray raises a subclass that has the worker's trace.
                raise getattr(error, "cause", error) from None
            except ray.exceptions.OutOfMemoryError as error:
                raise MemoryError from error

    def _offers_gpu(self, device: str) -> bool:
        return device != CPU and "GPU" in self._ray.cluster_resources()


def _shards(texts: list[str], size: int) -> list[dict[str, bytes]]:
    """They travel through Ray's object store, so the cluster needs no shared disk."""
    table = pd.DataFrame({_PLACE: range(len(texts)), "text": texts})
    return [{"parquet": table[at : at + size].to_parquet()} for at in range(0, len(texts), size)]


def _read_shard(shard: dict[str, bytes], load: Any) -> dict[str, bytes | str]:
    table, stored = pd.read_parquet(io.BytesIO(shard["parquet"])), io.BytesIO()
    try:
        found = _reader(load)(table["text"].tolist(), no_progress)
    except StarlintError as error:
        return {"arrays": b"", "problem": str(error)}
    np.savez(stored, allow_pickle=False, **found | {_PLACE: table[_PLACE].to_numpy()})
    return {"arrays": stored.getvalue(), "problem": ""}


@lru_cache(1)
def _reader(load: Any) -> TextFunction:
    """Ray keeps its worker processes, so each loads a model once."""
    import ray

    # A worker may see its machine's GPUs though Ray gave it none, and so may all the others.
    choice, model = DeviceChoice(AUTO if ray.get_gpu_ids() else CPU), cache(ray.get(load))

    def attempt(texts: list[str], progress: Progress) -> Arrays:
        try:
            return dict(model()(texts, progress))
        except RuntimeError:
            model.cache_clear()  # It may have to be loaded onto the processor.
            raise

    def read(texts: list[str], progress: Progress) -> Arrays:
        with using_device(choice):
            return choice.run(lambda: attempt(texts, progress))

    return read
