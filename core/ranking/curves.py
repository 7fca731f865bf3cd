"""The logistic curves from contradiction to the probability of a mismatch."""

KINDS = ("words", "encoder", "judge")

Curves = dict[tuple[str, ...], tuple[float, ...]]
"""For the kinds of reader that read a review: an offset, then a slope for each kind."""

# Fitted on real mismatches by `python -m benchmarks.ranking`, which prints this table.
CURVES: Curves = {
    ("words",): (-3.2, 8.15),
    ("encoder",): (-3.27, 8.89),
    ("judge",): (-4.02, 7.31),
    ("words", "encoder"): (-3.15, 2.5, 7.67),
    ("words", "judge"): (-3.52, 3.9, 5.55),
    ("encoder", "judge"): (-3.54, 4.84, 4.56),
    ("words", "encoder", "judge"): (-3.44, 2.14, 3.8, 4.34),
}
