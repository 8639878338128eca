"""Limited-memory BFGS in the precision of its start point.

SciPy's L-BFGS-B works in float64 and spends most of each step on bounds that these problems
do not have. Here a step costs two matrix-vector products over the history.
"""

from collections.abc import Callable

import numpy as np

from tagstudio.parts import Array

Objective = Callable[[Array], tuple[float, Array]]

_SUFFICIENT_DECREASE = 1e-4
_PATIENCE = 3


def minimise(
    objective: Objective,
    start: Array,
    *,
    iterations: int,
    tolerance: float = 1e-7,
    memory: int = 10,
    first_step: float | None = None,
    on_step: Callable[[int, float], None] = lambda _iteration, _loss: None,
) -> Array:
    """The point of lowest loss found. `objective` maps a flat point to (loss, new gradient).

    Stops when the loss has fallen by less than `tolerance` of itself for a few steps running.
    `first_step` scales the first gradient; by default that step has length one.
    """
    point = start
    loss, gradient = objective(point)
    history = _History(point, memory)
    stalled = 0
    for iteration in range(iterations):
        direction = history.direction(gradient)
        slope = float(gradient @ direction)
        if not slope < 0:
            break
        step = 1.0 if history.order else first_step or 1 / np.sqrt(-slope).item()
        for _ in range(25):
            move = direction * step
            new_loss, new_gradient = objective(new_point := point + move)
            if new_loss <= loss + _SUFFICIENT_DECREASE * step * slope:
                break
            # The minimum of the parabola through what is known, kept inside safe bounds.
            best = -slope * step / (2 * (new_loss - loss - step * slope))
            step *= min(best, 0.5) if best > 0.1 else 0.1
        else:
            break
        history.add(move, new_gradient - gradient)
        stalled = stalled + 1 if loss - new_loss <= tolerance * max(abs(loss), 1e-2) else 0
        point, loss, gradient = new_point, new_loss, new_gradient
        on_step(iteration + 1, loss)
        if stalled == _PATIENCE:
            break
    return point


class _History:
    """The last moves and gradient changes, with the two-loop recursion on their dot products."""

    def __init__(self, like: Array, memory: int) -> None:
        self.memory = memory
        self.rows = np.zeros((2 * memory, like.size), like.dtype)  # moves, then changes
        self.dots = np.zeros((2 * memory, memory))  # of each row with each change
        self.along = np.zeros(2 * memory)  # of each row with the last gradient
        self.order: list[int] = []
        self.newest: int | None = None

    def add(self, move: Array, change: Array) -> None:
        curvature, size = float(move @ change), float(change @ change)
        if not curvature > 1e-10 * size:
            return
        slot = self.order.pop(0) if len(self.order) == self.memory else len(self.order)
        self.order.append(slot)
        self.rows[slot], self.rows[self.memory + slot] = move, change
        self.dots[slot, slot], self.dots[self.memory + slot, slot] = curvature, size
        self.newest = slot

    def direction(self, gradient: Array) -> Array:
        if not self.order:
            return -gradient
        memory, dots = self.memory, self.dots
        along = (self.rows @ gradient).astype(np.float64)
        if self.newest is not None:
            # A change is the difference of two gradients, so its dot products come for free.
            older = np.array(self.order[:-1], int)
            for rows in (older, memory + older):
                dots[rows, self.newest] = along[rows] - self.along[rows]
            dots[memory + self.newest, older] = dots[memory + older, self.newest]
        self.along, self.newest = along, None

        alpha, beta = np.zeros(memory), np.zeros(memory)
        for i in reversed(self.order):
            alpha[i] = (along[i] - dots[i] @ alpha) / dots[i, i]
        last = self.order[-1]
        scale = dots[last, last] / dots[memory + last, last]
        projected = scale * (along[memory:] - dots[memory:] @ alpha)
        for i in self.order:
            beta[i] = alpha[i] - (projected[i] + beta @ dots[:memory, i]) / dots[i, i]
        weights = np.concatenate([-beta, scale * alpha]).astype(gradient.dtype)
        direction = weights @ self.rows
        direction -= float(scale) * gradient
        return direction
