"""Draws twenty reviews from each of an audit's five largest themes, to be read and counted.

python -m benchmarks.themes AUDIT
"""

import argparse
from pathlib import Path

from starlint.core.report.themes import theme_table, themed_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import shortened

_SHOWN = 160


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audit", type=Path)
    audit = AuditFolder(parser.parse_args().audit)
    reviews = audit.reviews()
    members = themed_reviews(audit, reviews)
    for theme in theme_table(audit, reviews).head(5).itertuples():
        print(f"\n{theme.name} ({theme.reviews})")
        drawn = members[members["theme"] == theme.name].sample(frac=1, random_state=8).head(20)
        for number, line in enumerate(drawn.itertuples(), start=1):
            text = shortened(line.text, _SHOWN)
            print(f"{number:2} {text}" + f" [{line.passage}]" * (line.passage not in text))


if __name__ == "__main__":
    main()
