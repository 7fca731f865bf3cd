"""The linear algebra that the themes share."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

_TOLERANCE = 0.01  # of the residual, which is far below the noise in the targets


def unit(vectors: np.ndarray) -> np.ndarray:
    """The `vectors` at length 1. Zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def summing(groups: np.ndarray) -> sparse.csr_array:
    """The matrix that adds up the rows of each of the `groups`, which are numbered from 0."""
    places = groups, np.arange(len(groups))
    shape = groups.max(initial=-1) + 1, len(groups)
    return sparse.csr_array((np.ones(len(groups), np.float32), places), shape)


def ridge(
    terms: sparse.csr_array, vectors: np.ndarray, targets: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression without an intercept: the weights of the `terms`, and of the `vectors`.

    scikit-learn's would solve for one column of the `targets` at a time, and treat the vectors as
    sparse. That is slow for a hundred targets.
    """
    transposed = terms.T.tocsr()

    def times_kernel(flat: np.ndarray) -> np.ndarray:
        dual = flat.reshape(targets.shape)
        return (terms @ (transposed @ dual) + vectors @ (vectors.T @ dual) + penalty * dual).ravel()

    kernel = LinearOperator((targets.size, targets.size), times_kernel, dtype=np.float32)
    dual = cg(kernel, targets.astype(np.float32).ravel(), rtol=_TOLERANCE)[0].reshape(targets.shape)
    return transposed @ dual, vectors.T @ dual
