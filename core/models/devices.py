"""Chooses the device that models run on. torch is imported only once a model needs it."""

import gc
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from starlint.core.errors import StarlintError

if TYPE_CHECKING:
    import torch

AUTO, CPU = "auto", "cpu"
DEVICE_VARIABLE = "STARLINT_DEVICE"
# How torch and CUDA's libraries word a lack of memory on a GPU.
_OUT_OF_MEMORY = r"out of memory|_ALLOC_FAILED"
# How torch words a driver that is there, and is too old or does not match.
_BAD_DRIVER = r"(?i)too old|insufficient|forward compatibility|driver combination|version mismatch"

Value = TypeVar("Value")


@dataclass
class DeviceChoice:
    """A device that the user named must work. One that `AUTO` found gives way to the processor."""

    name: str = AUTO
    notes: list[str] = field(default_factory=list)
    """Is told of a fallback."""

    @cached_property
    def device(self) -> "torch.device":
        import torch

        if self.name == AUTO and (problem := _driver_problem()):
            return self._fall_back("cuda", problem)
        wanted = _accelerator() if self.name == AUTO else self.name
        try:
            if wanted != CPU:
                _try_out(torch.device(wanted))
        # A build of torch without that kind of device raises any of these.
        except (RuntimeError, AssertionError, ImportError) as error:
            return self._fall_back(wanted, error)
        return torch.device(wanted)

    def place(self, model: Any) -> Any:
        """Moves the model onto the device, which may have too little memory for it."""
        device = self.device
        try:
            return model.to(device)
        except RuntimeError as error:
            return model.to(self._fall_back(str(device), error))

    def run(self, work: Callable[[], Value]) -> Value:
        """`work()`, and once more on the processor if the GPU runs out of memory on the way.

        It must load its models anew when it is called again.
        """
        noted = len(self.notes)
        try:
            return work()
        except RuntimeError as error:
            used = str(vars(self).get("device", CPU))  # No model may have needed one yet.
            if used == CPU or not re.search(_OUT_OF_MEMORY, str(error)):
                raise
            del self.notes[noted:]  # The second run makes them again.
            self.device = self._fall_back(used, error)
        gc.collect()  # Frees the first run's models.
        return work()

    def _fall_back(self, failed: str, error: Exception) -> "torch.device":
        import torch

        cause = re.split(r"\n|\. ", str(error).strip())[0].rstrip(".") or type(error).__name__
        if self.name != AUTO:
            raise StarlintError(
                f"The device {failed} can't be used ({cause}). Choose {CPU} or {AUTO}."
            ) from error
        note = f"The GPU ({failed}) could not be used, so the processor stood in: {cause}."
        if re.search(_BAD_DRIVER, str(error)):
            note += " Update the GPU's driver to use it."
        if note not in self.notes:
            self.notes.append(note)
        return torch.device(CPU)


_choice: ContextVar[DeviceChoice | None] = ContextVar("device", default=None)


def device_name(asked: str | None = None) -> str:
    """The device asked for, or else the environment's, or else `AUTO`."""
    name = str(asked or os.environ.get(DEVICE_VARIABLE) or AUTO).strip().lower()
    if not re.fullmatch(rf"{AUTO}|{CPU}|(cuda|mps|xpu)(:\d+)?", name):
        raise StarlintError(
            f"There is no device {name!r}. Choose {AUTO}, {CPU}, cuda, cuda:N, mps or xpu."
        )
    return name


def check_device(asked: str | None) -> None:
    """Raises if a named device can't be used, so that no audit is begun on it."""
    if (name := device_name(asked)) not in (AUTO, CPU):
        _ = DeviceChoice(name).device


@contextmanager
def using_device(choice: DeviceChoice) -> Iterator[None]:
    """Models that are loaded within this context run on that device."""
    token = _choice.set(choice)
    try:
        yield
    finally:
        _choice.reset(token)


def current_choice() -> DeviceChoice:
    """The device that models are loaded onto now."""
    return _choice.get() or DeviceChoice(device_name())


def _driver_problem() -> Exception | None:
    """Why CUDA can't start, if its driver is to blame. torch then reports that there is no GPU."""
    import torch

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if _accelerator() != CPU:
            return None
    problems = [str(warning.message) for warning in warned]
    try:  # torch warns only the first who asks in a process, and raises this for everyone.
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        problems.append(str(error))  # The error itself would keep every caller's models alive.
    return next((RuntimeError(each) for each in problems if re.search(_BAD_DRIVER, each)), None)


def _accelerator() -> str:
    import torch

    return str(torch.accelerator.current_accelerator(check_available=True) or CPU)


def _try_out(device: "torch.device") -> None:
    """A step of training. torch sees cards that it has no kernels for, and fails only on use."""
    import torch

    with torch.inference_mode(False), torch.enable_grad():
        states = torch.eye(8, device=device).expand(1, 1, 8, 8).clone().requires_grad_()
        attended = torch.nn.functional.scaled_dot_product_attention(states, states, states)
        loss = torch.nn.functional.layer_norm(attended @ states, [8]).square().mean()
        loss.backward()
        loss.item()
