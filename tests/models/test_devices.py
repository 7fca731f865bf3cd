import sys
import warnings
from functools import partial
from types import SimpleNamespace
from unittest.mock import Mock

import pandas as pd
import pytest
import torch

import starlint
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.jobs import cluster
from starlint.core.models import devices, judge
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.inference import local_leans
from starlint.core.progress import no_progress

REVIEWS = pd.DataFrame({"text": ["Lovely.", "Awful junk."], "rating": [5, 5]})


@pytest.fixture
def audit_on(tiny_options, tmp_path, monkeypatch):
    """Audits on a machine whose GPU is torch's "meta": it can be seen, and computes nothing."""
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))
    monkeypatch.setattr(devices, "_accelerator", lambda: "meta")
    return lambda **options: starlint.audit(REVIEWS, **tiny_options | options)


def fallbacks(audit):
    return sum("the processor stood in" in note for note in audit.summary["notes"])


def test_a_gpu_that_fails_its_trial_gives_way_with_a_note(audit_on):
    audit = audit_on()
    assert (audit.queue["row"].tolist(), fallbacks(audit)) == ([2, 1], 1)


def test_the_trial_passes_on_a_device_that_works():
    with torch.inference_mode():
        assert devices._try_out(torch.device("cpu")) is None


def test_the_processor_can_be_chosen(audit_on):
    assert not fallbacks(audit_on(device="cpu"))


def test_the_environment_can_choose_it_too(audit_on, monkeypatch):
    monkeypatch.setenv("STARLINT_DEVICE", "CPU")
    assert not fallbacks(audit_on())


def test_a_model_that_the_gpu_cannot_take_runs_on_the_processor():
    choice = devices.DeviceChoice()
    choice.device = torch.device("opencl")  # torch knows the name, and can put nothing there.
    assert choice.place(torch.nn.Linear(2, 2)).weight.is_cpu
    assert len(choice.notes) == 1


@pytest.mark.parametrize(("device", "cause"), [("gpu", "no device"), ("cuda:99", "can't be used")])
def test_a_named_device_that_fails_begins_no_audit(short_export, tmp_path, capsys, device, cause):
    assert main(["audit", str(short_export), "--out", str(tmp_path), "--device", device]) == 2
    assert cause in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


OLD_DRIVER = (
    "The NVIDIA driver on your system is too old (found version 11040). Please update your GPU "
    "driver by downloading and installing a new version."
)
# torch tells it from "cpu", and computes on it all the same.
CARD = torch.device("cpu:0")


@pytest.fixture
def full_card(audit_on, monkeypatch):
    """A GPU that takes the models, and runs out of memory on the third call of a linear layer."""
    linear, calls = torch.nn.Linear.forward, []

    def forward(layer, inputs):
        calls.append(devices.current_choice().device)
        if calls[-1] == CARD and len(calls) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")
        return linear(layer, inputs)

    monkeypatch.setattr(devices, "_accelerator", lambda: str(CARD))
    monkeypatch.setattr(torch.nn.Linear, "forward", forward)
    return calls


def test_an_audit_that_fills_the_gpu_goes_on_on_the_processor(full_card, audit_on):
    audit = audit_on()
    assert (audit.queue["row"].tolist(), fallbacks(audit)) == ([2, 1], 1)
    assert "stood in: CUDA out of memory." in " ".join(notes := audit.summary["notes"])
    assert len(set(notes)) == len(notes)


def test_ranking_texts_goes_on_too(full_card, tiny_models):
    scores = starlint.rank(REVIEWS["text"], REVIEWS["rating"], judge=tiny_models.judge)
    assert scores["suspect"].tolist() == [False, True]
    assert sum("CUDA out of memory" in note for note in scores.attrs["notes"]) == 1


def test_a_clusters_worker_goes_on_too(full_card, tiny_models, monkeypatch):
    ray = SimpleNamespace(get=lambda load: load, get_gpu_ids=lambda: [0])
    monkeypatch.setitem(sys.modules, "ray", ray)
    read = cluster._reader(partial(local_leans, find_checkpoint(str(tiny_models.judge))))
    praise, complaint = read(REVIEWS["text"].tolist(), no_progress)["leans"]
    assert praise > 0 > complaint
    assert full_card[:3] == [CARD] * 3


@pytest.mark.parametrize(
    ("name", "error", "raised"),
    [
        ("cpu:0", torch.OutOfMemoryError("CUDA out of memory"), StarlintError),
        ("auto", RuntimeError("shapes cannot be multiplied"), RuntimeError),
    ],
)
def test_a_named_device_or_another_fault_is_not_run_again(name, error, raised):
    choice, work = devices.DeviceChoice(name), Mock(side_effect=error)
    choice.device = CARD
    with pytest.raises(raised, match=str(error)):
        choice.run(work)
    assert work.call_count == 1


@pytest.mark.parametrize(
    ("warning", "error", "notes"),
    [
        (f"CUDA initialization: {OLD_DRIVER}", "Torch not compiled with CUDA enabled", 1),
        (None, OLD_DRIVER, 1),
        (None, "Found no NVIDIA driver on your system. Please check that you have one.", 0),
    ],
)
def test_an_old_driver_gets_a_note_and_no_driver_gets_none(monkeypatch, warning, error, notes):
    def no_accelerator(check_available):
        if warning:
            warnings.warn(warning, stacklevel=1)

    monkeypatch.setattr(torch.accelerator, "current_accelerator", no_accelerator)
    monkeypatch.setattr(torch.cuda, "init", Mock(side_effect=RuntimeError(error)))
    choice = devices.DeviceChoice()
    assert choice.device == torch.device("cpu")
    assert ["too old (found version 11040). Update" in n for n in choice.notes] == [True] * notes


@pytest.mark.parametrize(("fits", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_judge_goes_to_the_gpu_in_bf16(tiny_models, monkeypatch, fits, dtype):
    moved, choice = [], devices.DeviceChoice()

    def place(model):
        moved.append(model.dtype)
        return model

    choice.device, choice.place = CARD, place
    # The model reports the processor, which is where it stays if it does not fit.
    monkeypatch.setattr(judge, "has_bf16", lambda device: fits or device == CARD)
    with devices.using_device(choice):
        loaded = judge.InstructionJudge(find_checkpoint(str(tiny_models.judge)))
    assert (moved, loaded._model.dtype) == ([torch.bfloat16], dtype)
