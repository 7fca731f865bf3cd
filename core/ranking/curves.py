"""The logistic curves from contradiction to the probability of a mismatch."""

KINDS = ("words", "encoder", "judge")

Curves = dict[tuple[str, ...], tuple[float, ...]]
"""For the kinds of reader that read a review: an offset, and a slope for `score.mildness`, for
`score.prevalence` and for each kind's contradiction."""

# Fitted on real mismatches by `python -m benchmarks.ranking`, which prints such a table.
CURVES: Curves = {
    ("words",): (-3.47, 0.62, 0.25, 7.13),
    ("encoder",): (-3.61, 0.83, 0.25, 7.82),
    ("judge",): (-3.61, 0.0, 0.25, 6.75),
    ("words", "encoder"): (-3.52, 0.88, 0.25, 2.57, 6.43),
    ("words", "judge"): (-3.23, 0.38, 0.25, 3.59, 4.66),
    ("encoder", "judge"): (-3.32, 0.47, 0.25, 4.16, 3.52),
    ("words", "encoder", "judge"): (-3.27, 0.49, 0.25, 2.29, 2.99, 3.51),
}
