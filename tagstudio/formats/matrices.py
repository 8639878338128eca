"""Ready features: `.npy` or `.delta` (ASCII) matrices with one row per frame or instance."""

import warnings
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.parts import Array

MATRIX_SUFFIXES = frozenset({".npy", ".delta"})

_DELTA_VALUES = 39


def is_matrix(path: Path) -> bool:
    return path.suffix.lower() in MATRIX_SUFFIXES


def read_matrix(path: Path) -> Array:
    """float32 (rows, values). A flat vector is one row. So is an empty bag: a row of zeros."""
    try:
        matrix = _read_npy(path) if path.suffix.lower() == ".npy" else _read_delta(path)
    except OSError as error:
        raise FileError(path, error) from error
    except (ValueError, TypeError, EOFError) as error:
        raise FileError(path, f"Not a matrix of numbers ({error}).") from error
    if matrix.ndim != 2:
        raise FileError(path, f"Expected one row per frame, but the shape is {matrix.shape}.")
    if not matrix.shape[1]:
        raise FileError(
            path, "The matrix has no columns. Save an empty bag as .npy of shape (0, columns)."
        )
    if not len(matrix):
        return np.zeros((1, matrix.shape[1]), np.float32)
    if not np.isfinite(matrix).all():
        row = np.flatnonzero(~np.isfinite(matrix).all(axis=1))[0] + 1
        raise FileError(path, f"Row {row} has a missing or infinite value.")
    return matrix


def _read_npy(path: Path) -> Array:
    # Mapping the file checks its declared shape against its size before anything is allocated.
    return np.array(np.lib.format.open_memmap(path, mode="r"), np.float32, order="C", ndmin=2)


def _read_delta(path: Path) -> Array:
    with warnings.catch_warnings(action="ignore"):  # about an empty file, which is refused above
        matrix = np.loadtxt(path, np.float32, ndmin=2)
    if not matrix.size:
        return matrix[:, :0]
    # CAL-500 describes its files as vectors of 39 values, without saying which way they run.
    transposed = len(matrix) == _DELTA_VALUES and matrix.shape[1] > 1000
    return np.ascontiguousarray(matrix.T) if transposed else matrix
