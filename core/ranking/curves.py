"""The logistic curves from contradiction to the probability of a mismatch."""

KINDS = ("words", "encoder", "judge")

Curves = dict[tuple[str, ...], tuple[float, ...]]
"""For the kinds of reader that read a review: an offset, then a slope for each kind."""

# Fitted on real mismatches by `python -m benchmarks.ranking`, which prints this table.
CURVES: Curves = {
    ("words",): (-2.6, 7.0),
    ("encoder",): (-2.6, 8.0),
    ("judge",): (-3.66, 7.29),
    ("words", "encoder"): (-2.6, 2.0, 6.0),
    ("words", "judge"): (-3.5, 2.6, 6.1),
    ("encoder", "judge"): (-3.4, 4.5, 4.3),
    ("words", "encoder", "judge"): (-3.41, 0.72, 3.9, 4.21),
}
