"""Draws twenty reviews from each of an audit's five largest themes, to be read and counted.

python -m benchmarks.themes AUDIT
"""

import argparse
from pathlib import Path

from starlint.core.report.themes import theme_table, themed_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import shortened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audit", type=Path)
    audit = AuditFolder(parser.parse_args().audit)
    reviews = audit.reviews()
    members = themed_reviews(audit, reviews)
    for theme in theme_table(audit, reviews).head(5).itertuples():
        print(f"\n{theme.name} ({theme.reviews})")
        texts = members.loc[members["theme"] == theme.name, "text"]
        for number, text in enumerate(texts.sample(frac=1, random_state=7).head(20), start=1):
            print(f"{number:2} {shortened(text, 330)}")


if __name__ == "__main__":
    main()
