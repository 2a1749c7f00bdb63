"""Arithmetic on arrays of 3-vectors, one component at a time, so that results are bit-reproducible."""

import numpy as np


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Dot products, keeping a last axis of length 1."""
    return (a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])[..., None]


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors at length 1. Zero stays zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), np.finfo(vectors.dtype).tiny)
