import pandas as pd

import starlint


def check(audit, draw, export, options):
    reviews = pd.read_csv(export)
    reviews.loc[3, "text"] = "NEVER BUYING FROM THIS SHOP AGAIN"
    audit = starlint.audit(reviews.drop(columns="title"), effort="quick", **options)
    assert 4 in audit.findings.query("kind == 'shouting'")["row"].tolist()
    tables = [table.value for table in draw("summary", audit).dataframe]
    (kinds,) = (table for table in tables if "remark" in table)
    assert kinds.set_index("title").at["Shouting", "reviews"] >= 1
