"""One contract for every detector, and each against a plain version that loops."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import gaussian_kde, multivariate_normal
from sklearn.covariance import MinCovDet

from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.detector import TooFewReviews
from starlint.core.surprise.dsa import DSA
from starlint.core.surprise.fitted import FittedDetectors
from starlint.core.surprise.rde import RDE


def clouds(seed, rows=30, copies=0):
    random = np.random.default_rng(seed)
    classes = np.arange(2 * rows) % 2 == 1
    points = random.normal(0, 0.5, (2 * rows, 4)) + np.where(classes, 1, -1)[:, None]
    repeated = [*range(2 * rows), *[0, 1] * copies]
    return points[repeated], classes[repeated]


def as_input(name, points):
    odds = points.sum(axis=1, keepdims=True)
    return {
        "activations": points,
        "layers": np.stack([points, points**3], axis=1),
        "probability": expit(odds),
        "rewordings": odds + np.array([0, 0, -1, 1]),
    }[DETECTORS[name].features]


@pytest.mark.parametrize("name", DETECTORS)
@pytest.mark.parametrize("copies", [0, 40])
def test_the_contract(name, copies):
    (reference, classes), (new, sides) = clouds(0, copies=copies), clouds(1, 10)
    new, sides = as_input(name, np.vstack([new, reference[:2]])), np.r_[sides, classes[:2]]
    reference, detector = as_input(name, reference), DETECTORS[name].build()
    untouched = reference.copy()
    assert detector.fit(reference, classes) is detector
    right, wrong = detector.score(new, sides), detector.score(new, ~sides)

    assert right.shape == (len(new),) and np.isfinite([right, wrong]).all()
    assert np.median(wrong) > right.max() or (wrong > right).all()
    one_by_one = [detector.score(new[[at]], sides[[at]])[0] for at in range(len(new))]
    np.testing.assert_allclose(one_by_one, right, rtol=1e-6)
    np.testing.assert_allclose(detector.fit(reference, classes).score(new, sides), right)
    np.testing.assert_array_equal(reference, untouched)


@pytest.mark.parametrize("name", ["layers", "rde", "rde-plain", "lsa", "dsa0", "dsa3"])
def test_a_reference_of_one_class_is_refused(name):
    points, classes = clouds(0)
    with pytest.raises(TooFewReviews):
        DETECTORS[name].build().fit(as_input(name, points), np.ones_like(classes))


@pytest.mark.parametrize(("variant", "expected"), [(0, 1 / 4), (1, 1 / 3), (2, 1 / 2), (3, 1 / 2)])
def test_dsa_by_hand(variant, expected):
    reference, classes = np.array([[0.0], [2], [6], [8]]), np.array([False, False, True, True])
    score = DSA(variant).fit(reference, classes).score(np.array([[3.0]]), np.array([False]))
    assert score == pytest.approx([expected], rel=1e-4)


def plain_dsa(variant, reference, classes, x, side):
    def anchor(origin, points):
        nearest = sorted(points, key=lambda point: np.linalg.norm(point - origin))
        return np.mean(nearest[: {0: 1, 1: 1, 2: len(points), 3: 10}[variant]], axis=0)

    own = anchor(x, reference[classes == side])
    origin = own if variant == 0 else x
    far = np.linalg.norm(origin - anchor(origin, reference[classes != side]))
    return np.linalg.norm(x - own) / far


def plain_rde(robust, reference, classes, x, side):
    first = np.sort(np.unique(reference, axis=0, return_index=True)[1])
    kept = np.random.default_rng(0).permutation(first)
    reference, classes = reference[kept], classes[kept]

    def kernel(point):
        return np.exp(-((reference - point) ** 2).sum(axis=1) / reference.shape[1])

    gram = np.array([kernel(point) for point in reference])
    centring = np.eye(len(gram)) - 1 / len(gram)
    axes = np.linalg.eigh(centring @ gram @ centring)[1][:, -(classes.sum() // 5) :]

    def project(point):
        return (kernel(point) - gram.mean(axis=0)) @ centring @ axes

    own = np.array([project(point) for point in reference[classes == side]])
    mean, covariance = own.mean(axis=0), np.cov(own.T, ddof=0)
    if robust:
        scale = own.std(axis=0)
        fitted = MinCovDet(random_state=0).fit(own / scale)
        mean, covariance = fitted.location_ * scale, fitted.covariance_ * np.outer(scale, scale)
    return (project(x) - mean) @ np.linalg.solve(covariance, project(x) - mean)


def plain_layers(reference, classes, x, side):
    ratios = [plain_dsa(3, reference[:, at], classes, x[at], side) for at in range(2)]
    return np.sqrt(ratios[0] * ratios[1])


PLAIN = {
    **{f"dsa{n}": lambda *given, n=n: plain_dsa(n, *given) for n in range(4)},
    "rde": lambda *given: plain_rde(True, *given),
    "rde-plain": lambda *given: plain_rde(False, *given),
    "lsa": lambda points, classes, x, side: -gaussian_kde(points[classes == side].T).logpdf(x)[0],
    "layers": plain_layers,
    "softmax": lambda points, classes, x, side: 1 - (x[0] if side else 1 - x[0]),
}


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("copies", [0, 4])
def test_each_agrees_with_a_plain_version(name, copies):
    (reference, classes), (new, _) = clouds(2, 15, copies), clouds(3, 2)
    new, sides = np.vstack([new, reference[:1]]), np.array([False, True, True, False, False])
    reference, new = as_input(name, reference), as_input(name, new)
    expected = [PLAIN[name](reference, classes, *each) for each in zip(new, sides, strict=True)]
    found = DETECTORS[name].build().fit(reference, classes).score(new, sides)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_a_detector_that_cannot_be_fitted_is_left_out_with_one_note():
    points, classes = clouds(0, rows=3)
    detectors = FittedDetectors(lambda kind: (points, classes), seed=0)
    scores = detectors.score(["rde", "rde-plain", "dsa3"], lambda kind: points, classes)
    assert list(scores) == ["dsa3"]
    assert [note[:9] for note in detectors.notes] == ["RDE needs"]


def test_a_text_that_is_in_both_classes_is_neither_surprising_nor_not():
    detector = DSA(1).fit(np.zeros((2, 3)), np.array([False, True]))
    assert detector.score(np.zeros((1, 3)), np.array([True])).tolist() == [1]


def test_rdes_log_likelihood_is_its_gaussians():
    points, classes = clouds(0)
    detector = RDE(robust=False).fit(points, classes)
    gaussian = detector._gaussians[True]
    at_the_centre = multivariate_normal(cov=gaussian.covariance_).logpdf(0 * gaussian.location_)
    found = detector.log_likelihood(np.array([0.0, 4]), np.array([True, True]))
    assert found == pytest.approx([at_the_centre, at_the_centre - 2])
