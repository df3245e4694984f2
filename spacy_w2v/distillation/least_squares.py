"""Ridge regression of a table whose rows are summed, by conjugate gradients."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


class Sums:
    """A SciPy CSR matrix on a torch device, for products with a table."""

    def __init__(self, matrix: Any, device: Any) -> None:
        arrays = (
            matrix.indices,
            matrix.indptr.astype(matrix.indices.dtype),
            matrix.data.astype(np.float32),
        )
        self.rows, self.bounds, self.weights = (torch.from_numpy(one).to(device) for one in arrays)

    def __call__(self, table: Tensor) -> Tensor:
        return embedding_bag(
            self.rows,
            table,
            self.bounds,
            mode="sum",
            per_sample_weights=self.weights,
            include_last_offset=True,
        )


def ridge(matrix: Any, targets: Tensor, penalty: float, steps: int) -> Tensor:
    """The table that minimises |matrix @ table - targets|^2 + penalty * |table|^2.

    Each row's own curvature is the preconditioner, since words' counts differ a millionfold.
    """
    matrix.sum_duplicates()
    forward, backward = Sums(matrix, targets.device), Sums(matrix.T.tocsr(), targets.device)
    inverse = targets.new_tensor(1 / (matrix.power(2).sum(0) + penalty))[:, None]
    residual = backward(targets)
    table, direction, previous = torch.zeros_like(residual), torch.zeros_like(residual), 1.0
    for _ in range(steps):
        scaled = residual * inverse
        size = torch.dot(residual.view(-1), scaled.view(-1)).item()
        if size < 1e-20:
            break
        direction.mul_(size / previous).add_(scaled)
        curved = backward(forward(direction)).add_(direction, alpha=penalty)
        length, previous = size / torch.dot(direction.view(-1), curved.view(-1)).item(), size
        table.add_(direction, alpha=length)
        residual.sub_(curved, alpha=length)
    return table
