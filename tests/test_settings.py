import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.settings import Settings


def test_numpys_values_serve_as_arguments(tiny_options):
    frame = pd.DataFrame([["Lovely.", 5], ["Awful junk.", 5]])
    numbers = {"text": 0, "rating": 1, "seed": 3, "layer": 2}
    numbers = {name: np.int64(number) for name, number in numbers.items()}
    audit = starlint.audit(frame, **numbers, as_is=np.False_, **tiny_options)
    assert audit.queue["row"].tolist() == [2, 1]
    assert (audit.summary["settings"]["seed"], audit.summary["settings"]["layer"]) == (3, 2)


@pytest.mark.parametrize("given", [{"seed": 1.5}, {"seed": "1"}, {"seed": None}, {"layer": 2.5}])
def test_a_number_that_is_not_whole_is_refused(given):
    with pytest.raises(starlint.StarlintError, match="whole number"):
        Settings(**given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"effort": "fast"}, "no effort 'fast'. Choose quick, standard, thorough"),
        ({"seed": -1}, "between 0 and 4294967295, not -1"),
        ({"seed": 2**32}, "between 0 and 4294967295"),
        ({"layer": 0}, "no layer 0"),
        ({"judge": " "}, "name is empty"),
        ({"model": 5}, "`model` as a name, not as 5"),
        ({"as_is": True}, "name it as the model"),
        ({"judge": "http://me:secret@localhost/v1"}, "no name, password or query"),
    ],
)
def test_a_wrong_setting_is_refused_in_plain_words(given, message):
    with pytest.raises(starlint.StarlintError, match=message):
        Settings(**given)
