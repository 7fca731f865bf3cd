import pandas as pd
import pytest
import torch

import starlint
from starlint.core.cli import main
from starlint.core.models import devices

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
