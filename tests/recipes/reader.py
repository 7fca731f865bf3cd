import pandas as pd

import starlint


def check(audit, draw, export, options):
    frame = pd.DataFrame({"text": ["0/10", "Lovely.", "Awful junk."], "rating": [5, 5, 1]})
    marked = starlint.audit(frame, text="text", rating="rating", effort="quick", **options)
    assert marked.queue["text"][marked.queue["suspect"]].tolist() == ["0/10"]
    assert "1 of 3 reviews" in draw("summary", marked).subheader[0].value
