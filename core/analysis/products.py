"""What the mismatches do to each product's average."""

import numpy as np
import pandas as pd

from .claims import stand_out

AVERAGES = ["published", "with_confirmed", "with_suspects"]
# For its place in the list, a product is padded with as many rightly rated reviews as would
# hold this many mismatches in the file. So one slip can't outweigh a pattern.
_PADDING_MISMATCHES = 3
# Where mismatches are common, that would be too few reviews to steady a small product.
_LEAST_PADDING = 20


def corrected_ratings(records: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Every rated record, with or without a text, in the three versions of `AVERAGES`.

    Args:
        records: Each record's `rating` and `product`.
        reviews: The `review_table`.
    """
    rated = records.dropna(subset="rating")
    confirmed = reviews["corrected_rating"].reindex(rated.index).fillna(rated["rating"])
    suggested = reviews.loc[reviews["open"], "suggested_rating"].reindex(rated.index)
    return pd.DataFrame(
        {
            "product": rated["product"],
            "published": rated["rating"],
            "with_confirmed": confirmed,
            "with_suspects": suggested.fillna(confirmed),
            "audited": rated.index.isin(reviews.index),
        }
        | {
            mark: reviews[mark].reindex(rated.index, fill_value=False)
            for mark in ("confirmed", "open")
        }
    )


def product_impact(ratings: pd.DataFrame) -> pd.DataFrame:
    """A line for each named product, the most affected first. Takes `corrected_ratings`.

    `shift` is what its average would gain if every suspect were confirmed. `beyond_chance` says
    that it has more mismatches than its size explains, allowing for the number of products.
    """
    groups = ratings[ratings["product"] != ""].groupby("product")
    products = groups[AVERAGES].mean().join(groups[["audited", "confirmed", "open"]].sum())
    products["ratings"] = groups.size()
    products["shift"] = products["with_suspects"] - products["published"]
    rate = (ratings["confirmed"] | ratings["open"]).sum() / ratings["audited"].sum()
    padding = max(_PADDING_MISMATCHES / rate if rate else 0, _LEAST_PADDING)
    weight = products["shift"].abs() * products["ratings"] / (products["ratings"] + padding)
    flagged = products["confirmed"] + products["open"]
    products["beyond_chance"] = stand_out(flagged, products["audited"])
    return products.iloc[np.lexsort((-products["ratings"], -flagged, -weight.round(9)))]
