"""X̂ = (I + λL)⁻¹X, solved in a batch and then kept exact by rank-one steps (Safavi et al. 2020)."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from recommender.vectors import Ids, Vectors

type Floats = NDArray[np.float64]

_TOLERANCE = 1e-8
_COLUMNS_AT_ONCE = 32
_ROWS_AT_ONCE = 8192
# Steps are added to X̂ together, since a pass over it costs more than a step's solve.
_MOST_PENDING = 32


def adjacency(size: int, first: Ids, second: Ids, weights: NDArray[Any]) -> sparse.csr_array:
    ends = np.concatenate([first, second]), np.concatenate([second, first])
    return sparse.csr_array((np.tile(weights.astype(np.float64), 2), ends), shape=(size, size))


def propagate(
    weights: sparse.csr_array, smoothing: float, rows: Vectors, leaves: NDArray[np.bool_]
) -> Iterator[float]:
    """Turns `rows` from X into X̂, and yields the share done.

    `leaves` marks nodes that seldom touch each other, such as notes. Those that do not are
    eliminated first, which leaves a far smaller system over the tags and decks.
    """
    system = sparse.csr_array(
        sparse.diags_array(1 + smoothing * weights.sum(axis=1)) - smoothing * weights
    )
    apart = leaves & (abs(weights) @ leaves.astype(np.float64) == 0)
    outer, inner = np.flatnonzero(apart), np.flatnonzero(~apart)
    inverse = sparse.diags_array(1 / system.diagonal()[outer])
    coupling = system[outer][:, inner]  # type: ignore[index]
    spread = inverse @ coupling
    reduced = sparse.csr_array(system[inner][:, inner] - coupling.T @ spread)  # type: ignore[index]
    for start in range(0, rows.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        own = rows[outer, columns]
        solved = _solve(reduced.dot, reduced.diagonal(), rows[inner, columns] - spread.T @ own)
        rows[inner, columns] = solved
        rows[outer, columns] = inverse @ own - spread @ solved
        yield start / rows.shape[1]


def _solve(multiply: Callable[[Floats], Any], diagonal: Floats, right: Floats) -> Floats:
    """Conjugate gradients to convergence; a fixed few Jacobi steps would drift."""

    def operator(apply: Callable[[Floats], Floats]) -> Any:
        def flat(vector: Any) -> Floats:
            return apply(vector.reshape(right.shape)).ravel()

        shape = (right.size, right.size)
        return LinearOperator(shape, flat, dtype=np.float64)  # type: ignore[call-overload]

    scaling = operator(lambda block: block / diagonal[:, None])
    solution, unfinished = cg(operator(multiply), right.ravel(), rtol=_TOLERANCE, M=scaling)
    if unfinished:
        raise ArithmeticError("The graph's system did not converge.")
    return np.asarray(solution, np.float64).reshape(right.shape)


class Propagation:
    """Takes over `solved`, the result of `propagate`."""

    def __init__(self, weights: sparse.csr_array, smoothing: float, solved: Vectors) -> None:
        self.weights: Any = weights
        self.smoothing = smoothing
        self._solved = solved
        self._pending: list[tuple[Vectors, Vectors]] = []
        # A bound on how far each row has gone since the caller last set this to zero.
        self.moved = np.zeros(len(solved))

    def __len__(self) -> int:
        return len(self._solved)

    def rows(self, nodes: Ids) -> Vectors:
        rows: Vectors = self._solved[nodes]
        if self._pending:
            reach = np.column_stack([u[nodes] for u, _v in self._pending])
            rows += reach @ np.array([v for _u, v in self._pending])
        return rows

    def neighbours(self, node: int) -> dict[int, float]:
        span = slice(*self.weights.indptr[node : node + 2])
        return dict(
            zip(self.weights.indices[span].tolist(), self.weights.data[span].tolist(), strict=True)
        )

    def add_nodes(self, count: int) -> None:
        """They have no edges and no attributes yet, so their rows are zero."""
        self._settle()
        self._solved = np.pad(self._solved, ((0, count), (0, 0)))
        self.moved = np.pad(self.moved, (0, count))
        self.weights.resize((len(self), len(self)))

    def change_attributes(self, node: int, difference: Vectors) -> None:
        self._step(self._reach({node: 1}), difference)

    def change_edge(self, i: int, j: int, weight: float) -> None:
        """Adds `weight` to the edge; its negative removes it."""
        u = self._reach({i: 1, j: -1})
        pull = self.smoothing * weight
        row_i, row_j = self.rows(np.array([i, j]))
        self._step(-pull / (1 + pull * (u[i] - u[j])) * u, row_i - row_j)
        self.weights += adjacency(len(self), np.array([i]), np.array([j]), np.array([weight]))

    def _reach(self, sources: dict[int, int]) -> Floats:
        """(I + λL)⁻¹ of a vector that is zero except at these nodes."""
        right = np.zeros((len(self), 1))
        right[list(sources), 0] = list(sources.values())
        diagonal = 1 + self.smoothing * self.weights.sum(axis=1)

        def multiply(x: Floats) -> Any:
            return diagonal[:, None] * x - self.smoothing * (self.weights @ x)

        return _solve(multiply, diagonal, right)[:, 0]

    def _step(self, u: Floats, v: Vectors) -> None:
        self.moved += np.abs(u) * np.linalg.norm(v)
        self._pending.append((u.astype(np.float32), v.astype(np.float32)))
        if len(self._pending) >= _MOST_PENDING:
            self._settle()

    def _settle(self) -> None:
        for start in range(0, len(self) if self._pending else 0, _ROWS_AT_ONCE):
            nodes = np.arange(start, min(len(self), start + _ROWS_AT_ONCE))
            self._solved[nodes] = self.rows(nodes)
        self._pending = []
