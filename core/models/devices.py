"""Chooses the device that models run on. torch is imported only once a model needs it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from starlint.core.errors import StarlintError

if TYPE_CHECKING:
    import torch

AUTO, CPU = "auto", "cpu"
DEVICE_VARIABLE = "STARLINT_DEVICE"


@dataclass
class DeviceChoice:
    """A device that the user named must work. One that `AUTO` found gives way to the processor."""

    name: str = AUTO
    notes: list[str] = field(default_factory=list)
    """Is told of a fallback."""

    @cached_property
    def device(self) -> "torch.device":
        import torch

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

    def _fall_back(self, failed: str, error: Exception) -> "torch.device":
        import torch

        cause = re.split(r"\n|\. ", str(error).strip())[0].rstrip(".") or type(error).__name__
        if self.name != AUTO:
            raise StarlintError(
                f"The device {failed} can't be used ({cause}). Choose {CPU} or {AUTO}."
            ) from error
        note = f"The GPU ({failed}) could not be used, so the processor stood in: {cause}."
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
    return _choice.get() or DeviceChoice(device_name())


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
