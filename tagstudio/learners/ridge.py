"""Kernel ridge regression for all labels at once, with scores for groups that were left out.

`targets` are float32 (rows, labels), centred, and zero where `known` is false. Unknown entries
are no part of the loss. Each solver returns the coefficients and the left-out scores.
"""

from collections import defaultdict

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, get_lapack_funcs, solve_triangular

from tagstudio.parts import Array
from tagstudio.progress import Progress

_JITTER = 1e-3
_ITERATIONS = 40
_TOLERANCE = 1e-3


def exact_ridge(
    gram: Array, targets: Array, known: Array, groups: Array, ridge: float, progress: Progress
) -> tuple[Array, Array]:
    """Solve with every row as a landmark, and leave each group out in closed form."""
    by_mask = defaultdict(list)
    for label in np.flatnonzero(known.any(axis=0)):
        by_mask[known[:, label].tobytes()].append(label)
    whole = ridge_inverse(gram, ridge)
    coefficients = whole @ targets
    residuals = np.zeros_like(targets)
    for labels in progress.track(by_mask.values(), len(by_mask)):
        rows = known[:, labels[0]]
        cells = np.ix_(rows, labels)
        batches = group_batches(groups[rows])
        if rows.mean() > 0.6:
            # Correcting the shared inverse for a few rows is far cheaper than another inverse.
            downdate = _downdate(whole, ~rows)
            coefficients[:, labels] -= downdate @ (downdate.T @ targets[:, labels])
            among_all = [np.flatnonzero(rows)[batch] for batch in batches]
            blocks = [
                block - downdate[batch] @ downdate[batch].transpose(0, 2, 1)
                for block, batch in zip(group_blocks(whole, among_all), among_all, strict=True)
            ]
        else:
            inverse = ridge_inverse(gram[rows].compress(rows, axis=1), ridge)
            coefficients[cells] = inverse @ targets[cells]
            blocks = group_blocks(inverse, batches)
        residuals[cells] = solve_groups(blocks, coefficients[cells], batches)
    coefficients *= known
    return coefficients, np.where(known, targets - residuals, gram @ coefficients)


def landmark_ridge(
    gram: Array,
    landmarks: Array,
    targets: Array,
    known: Array,
    folds: Array,
    ridge: float,
    progress: Progress,
) -> tuple[Array, Array]:
    """Nyström's method: `gram` is (rows, landmarks), and is overwritten. Folds are left out.

    `landmarks` are the rows that the columns of `gram` stand for.
    """
    inner = gram[landmarks].astype(np.float64) + _JITTER * np.eye(len(landmarks))
    root = cholesky(inner, lower=True).astype(np.float32)
    design = solve_triangular(root, gram.T, lower=True, overwrite_b=True, check_finite=False).T
    count = folds.max() + 1
    moments = []
    for fold in progress.part(0, 0.3).track(range(count), count):
        part = design[folds == fold]
        moments.append(part.T @ part)

    def solve(left_out: int) -> Array:
        curvature = ridge * np.eye(len(landmarks))
        for fold, moment in enumerate(moments):
            if fold != left_out:
                curvature += moment
        used = (folds != left_out)[:, None]
        return _masked_least_squares(
            design, targets * used, known & used, curvature, ridge, progress
        )

    scores = np.empty_like(targets)
    for fold in progress.part(0.3, 0.9).track(range(count), count):
        scores[folds == fold] = design[folds == fold] @ solve(fold)
    return solve_triangular(root, solve(count), lower=True, trans="T"), scores


def ridge_error(gram: Array, targets: Array, scored: Array, groups: Array, ridge: float) -> float:
    """The squared error of the `scored` entries, each predicted without its group."""
    inverse, batches = ridge_inverse(gram, ridge), group_batches(groups)
    residuals = solve_groups(group_blocks(inverse, batches), inverse @ targets, batches)
    return float(np.square(residuals * scored).sum())


def ridge_inverse(gram: Array, ridge: float) -> Array:
    """The inverse of `gram` with `ridge` added to its diagonal."""
    matrix = gram.copy()
    matrix[np.diag_indices_from(matrix)] += ridge
    factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    lower, _ = get_lapack_funcs("potri", (factor,))(factor, lower=True, overwrite_c=True)
    inverse = lower.T + lower
    inverse[np.diag_indices_from(inverse)] /= 2
    return inverse


def group_batches(groups: Array) -> list[Array]:
    """For each size that groups have, the (groups, size) matrix of their rows."""
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(member, kind="stable")
    return [order[sizes[member[order]] == size].reshape(-1, size) for size in np.unique(sizes)]


def group_blocks(inverse: Array, batches: list[Array]) -> list[Array]:
    """For each batch, (groups, size, size): its groups' diagonal blocks of `inverse`."""
    return [inverse[rows[:, :, None], rows[:, None]] for rows in batches]


def solve_groups(blocks: list[Array], values: Array, batches: list[Array]) -> Array:
    """Each group's rows of `values`, divided by that group's block of the inverse.

    For the coefficients, this is how far a model trained without the group misses its targets.
    """
    result = np.empty_like(values)
    for block, rows in zip(blocks, batches, strict=True):
        result[rows] = np.linalg.solve(block, values[rows])
    return result


def _downdate(inverse: Array, dropped: Array) -> Array:
    """(rows, dropped rows): `D` such that `inverse - D @ D.T` is the inverse without those rows."""
    if not dropped.any():
        return inverse[:, :0]
    cross = inverse[dropped]
    root = cholesky(cross.compress(dropped, axis=1), lower=True, check_finite=False)
    return solve_triangular(root, cross, lower=True, check_finite=False).T


def _masked_least_squares(
    design: Array, targets: Array, used: Array, curvature: Array, ridge: float, progress: Progress
) -> Array:
    """(columns, labels): conjugate gradients on each label's own rows.

    They are preconditioned by the `curvature` of all rows, so a label without unknowns takes
    one step.
    """
    factor = cho_factor(curvature, overwrite_a=True, check_finite=False)

    def precondition(values: Array) -> Array:
        return cho_solve(factor, values, check_finite=False).astype(np.float32)

    residual = design.T @ targets
    weights = np.zeros_like(residual)
    direction = precondition(residual)
    error = (residual * direction).sum(axis=0)
    goal = _TOLERANCE**2 * error
    for _ in range(_ITERATIONS):
        progress.check()
        if not (live := error > goal).any():
            break
        move = direction[:, live]
        product = design.T @ (design @ move * used[:, live]) + ridge * move
        step = error[live] / (move * product).sum(axis=0)
        weights[:, live] += step * move
        residual[:, live] -= step * product
        descent = precondition(residual[:, live])
        new_error = (residual[:, live] * descent).sum(axis=0)
        direction[:, live] = descent + new_error / error[live] * move
        error[live] = new_error
    return weights
