import csv
import io

import numpy as np
import pandas as pd

from starlint.core.export.spreadsheet import to_csv


def test_no_cell_or_header_is_a_formula_and_numbers_stay_numbers():
    texts = ["=1+1", "+1 for it", "-awful-", "@shop", " =x", "\t1", "-3", "a=b", None]
    table = pd.DataFrame({"=text": texts, "n": [-1.5, np.nan, *range(7)]})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode())))
    assert [row[0] for row in rows] == [
        *["'=text", "'=1+1", "'+1 for it", "'-awful-", "'@shop", "' =x", "'\t1"],
        *["-3", "a=b", ""],
    ]
    assert [row[1] for row in rows[:4]] == ["n", "-1.5", "", "0"]
