"""The logistic curves from contradiction to the probability of a mismatch."""

KINDS = ("words", "encoder", "judge")

Curves = dict[tuple[str, ...], tuple[float, ...]]
"""For the kinds of reader that read a review: an offset, what a mild rating adds to it, and a
slope for each kind."""

# Fitted on real mismatches by `python -m benchmarks.ranking`, which prints this table.
CURVES: Curves = {
    ("words",): (-3.49, 0.43, 7.91),
    ("encoder",): (-3.79, 0.68, 8.5),
    ("judge",): (-3.79, 0.26, 6.04),
    ("words", "encoder"): (-3.76, 0.72, 1.64, 7.65),
    ("words", "judge"): (-3.62, 0.48, 3.36, 4.71),
    ("encoder", "judge"): (-3.56, 0.64, 4.22, 3.42),
    ("words", "encoder", "judge"): (-3.42, 0.6, 1.71, 3.03, 3.43),
}
