import hashlib
import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nltk
import pytest

from starlint.core.errors import StarlintError
from starlint.core.robustness import wordnet
from starlint.core.robustness.candidates import WordVectors
from starlint.core.robustness.catalogue import AttackOptions
from starlint.core.robustness.grammar import form_in_place, inflect
from starlint.core.robustness.search import build_recipe
from starlint.core.robustness.words import changeable_words


@pytest.fixture(scope="module")
def folder():
    try:
        return wordnet.find_wordnet()
    except StarlintError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def candidates(recipe, text):
    words = changeable_words(text)
    return {word.typed: found for word, found in zip(words, recipe.propose(words), strict=True)}


def test_endings_are_read_and_given_without_a_pickle(folder, monkeypatch):
    monkeypatch.delattr("pickle.load")
    words = wordnet.load_wordnet()
    form = form_in_place(words, "bought", "i")
    assert (form.lemma, form.part, form.ending) == ("buy", "verb", "ed")
    assert inflect("purchase", "verb", "ed") == "purchased"
    assert inflect("battery", "noun", "s") == "batteries"
    assert inflect("delicious", "adj", "er") is None
    assert inflect("eat", "verb", "ed") is None and inflect("stop", "verb", "ing") == "stopping"
    assert inflect("blorp", "verb", "ed") is None
    assert "bad" in words.antonyms("good", "adj")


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
    found = candidates(
        build_recipe("textfooler", options=AttackOptions(vectors=str(path))), "It was terrible."
    )
    assert found == {"terrible": ["awful"]}
    path.write_text("terrible 1 0\nawful 1\n")
    with pytest.raises(StarlintError, match="line 2"):
        WordVectors(path)


@pytest.mark.slow
def test_wordnet_is_fetched_once_and_a_damaged_download_is_not_kept(folder, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for name in wordnet.WordNetCorpusReader._FILES:
            if name not in ("lexnames", "index.sense"):
                archive.writestr(f"wordnet/{name}", folder.join(name).open().read())
    whole = (tmp_path / "wordnet.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[:1000])
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(wordnet, "SYSTEM_COPY", str(tmp_path / "absent"))
    monkeypatch.setattr(wordnet, "CHECKSUM", hashlib.sha256(whole).hexdigest())
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(wordnet, "DOWNLOAD", f"{address}/cut.zip")
        with pytest.raises(StarlintError, match="NLTK_DATA"):
            wordnet.find_wordnet()
        monkeypatch.setattr(wordnet, "DOWNLOAD", f"{address}/wordnet.zip")
        wordnet.find_wordnet()
        server.shutdown()
    assert "bad" in wordnet.WordNet(wordnet.find_wordnet()).antonyms("good", "adj")

    moved = shutil.move(tmp_path / "home" / "cache" / "nltk_data", tmp_path / "elsewhere")
    nltk.data.path.append(str(moved))  # As NLTK_DATA does.
    assert "elsewhere" in str(wordnet.find_wordnet())
