"""GloVe on torch: many entries a step from the same weights, with each row's gradients summed."""

import torch
from torch import Tensor

from spacy_w2v.backends.batch import Table
from spacy_w2v.backends.glove import Counts, column_rates, with_biases
from spacy_w2v.backends.torch.queued import Queued, QueuingKernel


class TorchGlove(QueuingKernel):
    """`step` is the number of entries that see the same weights."""

    def __init__(self, vectors: Table, device: str, step: int) -> None:
        self.dim, self.entries = vectors.shape[2], step
        self.weights = torch.from_numpy(with_biases(vectors)).to(device)
        self.squares = torch.ones_like(self.weights)

    def queue(self, batch: Counts, first_rate: float, last_rate: float) -> Queued:
        device, count = self.weights.device, len(batch.rows)
        arrays = [torch.as_tensor(array, device=device).split(self.entries) for array in batch]
        rates = torch.from_numpy(column_rates(first_rate, self.dim))
        rates = rates.to(device, non_blocking=self.weights.is_cuda)
        losses = self.weights.new_zeros(count)
        for *some, loss in zip(*arrays, losses.split(self.entries), strict=True):
            self.step(Counts(*some), rates, loss)
        return Queued(torch.stack([losses.sum(), losses.new_full((), count)]), batch)

    def step(self, batch: Counts, rates: Tensor, losses: Tensor) -> None:
        """Take one step, and write each entry's loss."""
        rows = batch.rows, batch.columns
        vectors = [torch.embedding(self.weights[side], rows[side]) for side in range(2)]
        misses = torch.linalg.vecdot(*vectors) - batch.logs
        errors = batch.weights * misses
        losses.copy_(errors * misses / 2)
        for side in range(2):
            touched, slots = rows[side].long().unique(return_inverse=True)
            steps = self.weights.new_zeros(len(touched), self.dim + 2)
            steps.index_add_(0, slots, errors[:, None] * vectors[1 - side]).mul_(rates[side])
            self.squares[side].index_add_(0, touched, steps * steps)
            steps /= torch.embedding(self.squares[side], touched).sqrt_()
            self.weights[side].index_add_(0, touched, steps.neg_())

    def state(self) -> list[Tensor]:
        return [*self.weights, *self.squares]

    def tables(self) -> tuple[Table, Table]:
        inputs, outputs = self.weights[..., : self.dim].contiguous().cpu().numpy()
        return inputs, outputs
