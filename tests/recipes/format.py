import sqlite3
from contextlib import closing

import pandas as pd


def check(audit, draw, export, options):
    table = pd.DataFrame({"stars": [5, 1, 4], "comment": ["Lovely lamp.", "Junk.", ""]})
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("reviews", database, index=False)
        content = database.serialize()
    page = draw("upload")
    page.file_uploader[0].upload("shop.db", content).run()
    assert "**2 of 3 rows** can be audited." in [text.value for text in page.markdown]
