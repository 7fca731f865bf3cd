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
