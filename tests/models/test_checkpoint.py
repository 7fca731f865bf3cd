import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from starlint.core.models import checkpoint
from starlint.core.models.checkpoint import ModelUnavailable, find_checkpoint, megabytes_to_download
from starlint.core.models.encoder import Encoder
from starlint.core.models.pretrained import PretrainedModel, class_leans
from starlint.core.settings import ENCODER, JUDGE


def test_a_model_that_cannot_be_downloaded_is_named_with_the_way_to_use_a_folder(tmp_path):
    export = tmp_path / "reviews.csv"
    export.write_text("rating,text\n5,Good\n1,Bad\n")
    code = "import sys; from starlint.core.cli import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", code, "audit", export, "--out", tmp_path / "audit"],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "google/flan-t5-base could not be downloaded" in done.stderr
    assert "--local-dir FOLDER" in done.stderr
    assert "Traceback" not in done.stderr


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(b"pickle")
    with pytest.raises(ModelUnavailable, match="never loaded"):
        find_checkpoint(str(tmp_path))


def test_a_folders_revision_follows_its_files(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_bytes(b"one")
    with pytest.raises(ModelUnavailable, match="no tokenizer"):
        find_checkpoint(str(tmp_path))
    (tmp_path / "vocab.txt").write_text("a")
    first = find_checkpoint(str(tmp_path)).revision
    (tmp_path / "model.safetensors").write_bytes(b"two")
    assert find_checkpoint(str(tmp_path)).revision != first


def test_weights_cut_short_are_reported_with_the_way_out(tmp_path):
    for path in find_checkpoint(ENCODER).folder.glob("*.*"):
        with path.open("rb") as file:
            (tmp_path / path.name).write_bytes(file.read(1_000_000))
    with pytest.raises(ModelUnavailable, match="fetch them again"):
        Encoder(find_checkpoint(str(tmp_path)), 1)


def test_an_encoder_without_a_classifier_cannot_give_a_second_opinion():
    with pytest.raises(ModelUnavailable, match="not a sentiment classifier"):
        PretrainedModel(find_checkpoint(ENCODER))


def test_a_models_own_code_is_never_run(tmp_path):
    for path in find_checkpoint(ENCODER).folder.glob("*.*"):
        (tmp_path / path.name).write_bytes(b"" if "safetensors" in path.name else path.read_bytes())
    custom = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": custom}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelUnavailable, match="custom code"):
        Encoder(find_checkpoint(str(tmp_path)), 1)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("labels", "leans"),
    [
        ("POSITIVE,NEGATIVE", [1, -1]),
        ("neutral,positive,negative", [0, 1, -1]),
        ("5 stars,3 stars,1 star", [1, 0, -1]),
        ("Very Positive,Positive,Neutral,Negative,Very Negative", [1, 0.5, 0, -0.5, -1]),
        ("satisfied,dissatisfied", [1, -1]),
        ("LABEL_0,LABEL_1", [-1, 1]),
        ("cat,dog", [-1, 1]),
    ],
)
def test_classes_are_ordered_by_their_names(labels, leans):
    assert class_leans(labels.split(",")).tolist() == leans


def test_e5_gets_its_prefix_unless_its_weights_were_tuned_without(tiny_models, tmp_path):
    e5 = find_checkpoint(str(shutil.copytree(tiny_models.encoder, tmp_path / "e5-small")))
    other = Encoder(find_checkpoint(str(tiny_models.encoder)), 1)
    assert Encoder(e5, 1).tokenize(["good"]) == other.tokenize(["query: good"])
    assert Encoder(e5, 1, weights={}).tokenize(["good"]) == other.tokenize(["good"])


def test_a_download_is_pinned_and_its_size_is_said_before_it_starts(tiny_models, monkeypatch):
    events = []

    def hub(name, revision, allow_patterns, local_files_only=False, dry_run=False, **options):
        if local_files_only:
            raise FileNotFoundError(name)
        if dry_run:
            return [SimpleNamespace(file_size=994_000_000, will_download=True)]
        events.append((revision[:7], "*.jinja" in allow_patterns))
        return tiny_models.judge

    monkeypatch.setattr(checkpoint, "snapshot_download", hub)
    find_checkpoint(JUDGE, announce=events.append)
    find_checkpoint(JUDGE, "earlier")
    assert events == [f"Downloading {JUDGE} (994 MB, once)", ("7bcac57", True), ("earlier", True)]
    assert megabytes_to_download(JUDGE) == 994
