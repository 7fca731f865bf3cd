"""The logistic curves from contradiction to the probability of a mismatch."""

KINDS = ("words", "encoder", "judge")

Curves = dict[tuple[str, ...], tuple[float, ...]]
"""For the kinds of reader that read a review: an offset, what a mild rating adds to it, and a
slope for each kind."""

# Fitted on real mismatches by `python -m benchmarks.ranking`, which prints such a table. The
# judge's slopes can differ by a third between fits, with nearly the same order and count.
CURVES: Curves = {
    ("words",): (-3.49, 0.43, 7.91),
    ("encoder",): (-3.79, 0.68, 8.5),
    ("judge",): (-3.57, 0.09, 6.44),
    ("words", "encoder"): (-3.76, 0.72, 1.63, 7.65),
    ("words", "judge"): (-3.69, 0.51, 3.55, 4.77),
    ("encoder", "judge"): (-3.7, 0.61, 4.25, 3.71),
    ("words", "encoder", "judge"): (-3.5, 0.54, 1.73, 3.02, 3.7),
}
