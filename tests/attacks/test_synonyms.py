import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from starlint.core.attacks import wordnet_files
from starlint.core.attacks.grammar import form_in_place, inflect
from starlint.core.attacks.recipes import build_recipe
from starlint.core.attacks.vectors import WordVectors
from starlint.core.attacks.wordnet import WordNet
from starlint.core.attacks.words import changeable_words
from starlint.core.errors import StarlintError


@pytest.fixture(scope="module")
def folder():
    try:
        return wordnet_files.find_wordnet()
    except StarlintError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def candidates(recipe, text):
    words = changeable_words(text)
    return {word.typed: found for word, found in zip(words, recipe.propose(words), strict=True)}


def test_endings_are_read_and_given(folder):
    wordnet = WordNet(folder)
    form = form_in_place(wordnet, "bought", "i")
    assert (form.lemma, form.part, form.ending) == ("buy", "verb", "ed")
    assert inflect(wordnet, "purchase", "verb", "ed") == "purchased"
    assert inflect(wordnet, "battery", "noun", "s") == "batteries"
    assert inflect(wordnet, "delicious", "adj", "er") is None
    assert "bad" in wordnet.antonyms("good", "adj")


@pytest.mark.parametrize(
    "name", ["textfooler", "pwws", "tf-adj", pytest.param("bae", marks=pytest.mark.slow)]
)
def test_candidates_hold_synonyms_and_neither_opposites_nor_kindred_things(folder, name):
    recipe = build_recipe(name)
    found = candidates(recipe, "The soup was terrible but the bread was good.")
    assert {"awful", "dreadful", "horrible"} & set(found["terrible"])
    assert not {"good", "great", "wonderful", "delicious", "terrific"} & set(found["terrible"])
    assert not {"bad", "poor", "awful"} & set(found["good"])

    found = candidates(recipe, "Sadly, the wine took 45 minutes. It was intimate, with a view.")
    kin = {"thankfully", "vodka", "grape", "seconds", "sexual", "perspective"}
    assert not kin & set().union(*found.values())


def test_a_word_for_a_narrower_sense_is_no_candidate(folder):
    text = "It was tasty. It was slow. It was bad. It was good. It was wonderful."
    found = candidates(build_recipe("pwws"), text)
    assert "peachy" in set(found["good"]) & set(found["wonderful"]) - set(found["tasty"])
    assert not {"bitterish", "long-play", "dumb", "swingeing"} & set().union(*found.values())


def test_the_users_vectors_give_the_candidates(folder, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\nterrible 1 0\nawful 0.9 0.1\ngood 0.8 0.2\nhorrible 0 1\n")
    assert WordVectors(path).nearest("terrible", 5, 0.5) == ["awful", "good"]
    found = candidates(build_recipe("textfooler", vectors=str(path)), "It was terrible.")
    assert found == {"terrible": ["awful"]}
    path.write_text("terrible 1 0\nawful 1\n")
    with pytest.raises(StarlintError, match="line 2"):
        WordVectors(path)


def test_wordnet_is_fetched_once_and_found_through_nltk_data(folder, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for file in filter(Path.is_file, folder.iterdir()):
            archive.writestr(f"wordnet/{file.name}", file.read_bytes())
    (tmp_path / "cut.zip").write_bytes((tmp_path / "wordnet.zip").read_bytes()[:1000])
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(wordnet_files, "SYSTEM_COPIES", ())
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(wordnet_files, "DOWNLOAD", f"{address}/cut.zip")
        with pytest.raises(StarlintError, match="NLTK_DATA"):
            wordnet_files.find_wordnet()
        monkeypatch.setattr(wordnet_files, "DOWNLOAD", f"{address}/wordnet.zip")
        wordnet_files.find_wordnet()
        server.shutdown()
    assert (wordnet_files.find_wordnet() / "data.adj").is_file()

    moved = shutil.move(tmp_path / "home" / "cache" / "nltk_data", tmp_path / "elsewhere")
    monkeypatch.setenv("NLTK_DATA", str(moved))
    assert "elsewhere" in str(wordnet_files.find_wordnet())
