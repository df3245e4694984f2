"""Skip-gram and CBOW on torch: the plain statement of the step."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, softplus

from spacy_w2v.backends.batch import BUCKET_ROOM, Bags, Batch, Rule, Tiling
from spacy_w2v.backends.torch.synchronous import SynchronousKernel

# Tiles are differentiated in groups of about this many floats, to bound memory.
GROUP_FLOATS = {"cpu": 1 << 19}
DEVICE_GROUP_FLOATS = 1 << 26
SOFTMAX_FLOATS, FEWEST_POSITIONS = 1 << 23, 32  # the full softmax's scores at once


class Pairings(NamedTuple):
    """A tile's targets are its positives, then its negatives."""

    members: Tensor | None  # (tiles, positions, input rows); None where a position is its own bag
    weights: Tensor  # (tiles, positions, targets)
    labels: Tensor  # (tiles or 1, 1, targets)
    mass: Tensor  # (tiles, positions) the summed weight of a position's true words


def tile_words(batch: Batch, rule: Rule, tile: int) -> tuple[Tensor, Tensor]:
    """Each tile's input rows, and the words that are its positives."""
    offsets = torch.arange(-batch.reach, tile + batch.reach, device=batch.starts.device)
    span = batch.words[batch.starts[:, None] + offsets]
    own = span[:, batch.reach : batch.reach + tile]
    return (span, own) if rule.cbow else (own, span)


def rows_of(batch: Batch, rule: Rule, tile: int) -> tuple[Tensor, Tensor]:
    """Each tile's input rows and target rows."""
    bags, positives = tile_words(batch, rule, tile)
    if rule.loss == "hierarchical":
        positives = (batch.paths[positives].flatten(1) >> 1).clamp(min=0)
    return bags, torch.cat([positives, batch.negatives], 1)


def pairings(batch: Batch, rule: Rule, tiling: Tiling) -> Pairings:
    device, shared = batch.starts.device, batch.negatives.shape[1]
    own = torch.arange(tiling.tile, device=device)
    distance = torch.arange(-batch.reach, tiling.tile + batch.reach, device=device) - own[:, None]
    places = (batch.starts[:, None] + own)[..., None]
    inside = (-batch.before[places] <= distance) & (distance <= batch.after[places])
    window = inside * ((distance != 0) * (1 - (distance.abs() - 1) * rule.taper))
    positive = torch.diag_embed(window.amax(2)) if rule.cbow else window
    members, mass = window if rule.cbow else None, positive.sum(2)
    if rule.loss == "hierarchical":
        turns = batch.paths[tile_words(batch, rule, tiling.tile)[1]][:, None]
        weights = (positive[..., None] * (turns >= 0)).flatten(2)
        return Pairings(members, weights, (turns & 1).flatten(2).float(), mass)
    hand = torch.arange(shared, device=device) * tiling.hands // max(shared, 1)
    share = (hand == own[:, None] % tiling.hands) * (rule.negative * tiling.hands / max(shared, 1))
    weights = torch.cat([positive, mass[..., None] * share], 2)
    labels = torch.arange(weights.shape[2], device=device) < positive.shape[2]
    return Pairings(members, weights, labels.float()[None, None], mass)


def logistic(scores: Tensor, weights: Tensor, labels: Tensor | float) -> tuple[Tensor, Tensor]:
    """The errors, and each tile's loss."""
    loss = (weights * (softplus(scores) - labels * scores)).sum((1, 2))
    return weights * (labels - scores.sigmoid()), loss


def sampled(scores: Tensor, weights: Tensor, shared: int) -> tuple[Tensor, Tensor]:
    """The same for the sampled softmax, from corrected scores."""
    noise = scores[..., -shared:].masked_fill(weights[..., -shared:] == 0, -1e30)
    shifted = scores[..., :-shared] - noise.logsumexp(2, keepdim=True)
    errors, loss = logistic(shifted, weights[..., :-shared], 1.0)
    return torch.cat([errors, -errors.sum(2, keepdim=True) * noise.softmax(2)], 2), loss


def normaliser(
    hidden: Tensor, mass: Tensor, outputs: Tensor, sums: Tensor
) -> tuple[Tensor, Tensor]:
    """The full softmax's sum over all words, a few positions at a time: its part of the gradient
    of `hidden`, and of each tile's loss. Its part for `outputs` is added to `sums`."""
    backs, logs, size = [], [], max(FEWEST_POSITIONS, SOFTMAX_FLOATS // len(outputs))
    for some, weight in zip(
        hidden.flatten(0, 1).split(size), mass.flatten().split(size), strict=True
    ):
        scores = some @ outputs.T
        top = scores.amax(1, keepdim=True)
        total = scores.sub_(top).exp_().sum(1, keepdim=True)
        scale = -weight[:, None] / total
        sums.addmm_(scores.T, some * scale)
        backs.append(scores @ outputs * scale)
        logs.append(top + total.log())
    return torch.cat(backs).view_as(hidden), (mass * torch.cat(logs).view_as(mass)).sum(1)


def softmax_seconds(words: int, dim: int, device: str) -> float:
    """How long the full softmax takes here for one position."""
    table = torch.zeros(words, dim, device=device)
    hidden = table.new_zeros(1, 256, dim)
    for _ in range(2):  # the first turn warms up
        started = time.perf_counter()
        normaliser(hidden, hidden[..., 0], table, table)[1].item()
    return (time.perf_counter() - started) / hidden.shape[1]


def members_of(bags: Bags, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The words' input rows end to end, each row's place in `words`, and each word's first."""
    starts = bags.bounds[words]
    sizes = bags.bounds[words + 1] - starts
    owners, firsts = torch.repeat_interleave(sizes), sizes.cumsum(0) - sizes
    places = torch.arange(len(owners), device=words.device) + (starts - firsts)[owners]
    return bags.rows[places].long(), owners, firsts


def spread(members: Tensor, owners: Tensor, gradients: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct `members`, and for each the sum of its owners' gradients."""
    members, order = members.sort(stable=True)
    rows, sizes = members.unique_consecutive(return_counts=True)
    return rows, embedding_bag(owners[order], gradients, sizes.cumsum(0) - sizes, mode="sum")


class TorchKernel(SynchronousKernel):
    def step(self, batch: Batch, rate: float, totals: Tensor) -> None:
        tables, dim = (self.inputs, self.outputs), self.inputs.shape[1]
        rows = rows_of(batch, self.rule, self.tiling.tile)
        found = [part.unique(return_inverse=True) for part in rows]
        if self.rule.loss == "softmax":
            found[1] = torch.arange(len(self.outputs), device=self.outputs.device), rows[1]
        touched, slots = [part for part, _ in found], [slot for _, slot in found]
        if self.bags:
            members, owners, firsts = members_of(self.bags, touched[0])
            words, bags = embedding_bag(members, self.inputs, firsts), slots[0]
        else:
            words, bags = self.inputs, rows[0]
        sums = [self.inputs.new_zeros(len(part), dim) for part in touched]
        offset_sums = torch.zeros_like(self.offsets)
        floats = GROUP_FLOATS.get(self.inputs.device.type, DEVICE_GROUP_FLOATS)
        size = max(1, floats // (rows[1].shape[1] * max(dim, self.tiling.tile)))
        for first in range(0, len(batch.starts), size):
            group = slice(first, min(first + size, len(batch.starts)))
            some = batch.tiles(first, size)
            hidden = torch.embedding(words, bags[group])
            *parts, total = self._gradients(some, hidden, rows[1][group], sums[1], offset_sums)
            totals[group] += total
            for summed, slot, part in zip(sums, slots, parts, strict=True):
                summed.index_add_(0, slot[group].flatten(), part.flatten(0, 1))
        if self.bags:
            touched[0], sums[0] = spread(members, owners, self._clipped(sums[0]) / BUCKET_ROOM)
        *paces, offset_paces = self.paces.split(self.sizes)
        if self.rule.positions:
            self.offsets += self._clipped(offset_sums).mul_(rate * offset_paces[:, None])
        for table, pace, part, total in zip(tables, paces, touched, sums, strict=True):
            table.index_add_(0, part.long(), self._clipped(total).mul_(rate * pace[part, None]))

    def _clipped(self, gradients: Tensor) -> Tensor:
        return gradients.mul_((self.clip / gradients.norm(dim=1, keepdim=True)).clamp(max=1))

    def _gradients(
        self, batch: Batch, vectors: Tensor, rows: Tensor, output_sums: Tensor, offset_sums: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The ascent directions for the input `vectors` and the target `rows`, each
        (tiles, rows, width), and each tile's loss and positive weight."""
        members, weights, labels, mass = pairings(batch, self.rule, self.tiling)
        targets = torch.embedding(self.outputs, rows)
        hidden = vectors
        if members is not None:
            hidden = self._summed(members, vectors) / members.sum(2, keepdim=True).clamp(min=1)
        scores = hidden @ targets.mT
        if self.rule.loss == "softmax":
            back, loss = normaliser(hidden, mass, self.outputs, output_sums)
            errors, loss = weights, loss - (weights * scores).sum((1, 2))
            back += errors @ targets
        else:
            if self.rule.loss == "sampled":
                corrected = scores - batch.log_noise[rows][:, None]
                errors, loss = sampled(corrected, weights, batch.negatives.shape[1])
            else:
                errors, loss = logistic(scores, weights, labels)
            back = errors @ targets
        back = back if members is None else self._spread(members, vectors, back, offset_sums)
        return back, errors.mT @ hidden, torch.stack([loss, mass.sum(1)], 1)

    def _by_offset(self, members: Tensor) -> Iterator[tuple[int, slice, Tensor]]:
        """Each offset's row, its part of the span, and which positions have a context there."""
        tile, reach = members.shape[1], (members.shape[2] - members.shape[1]) // 2
        for first in range(2 * reach + 1):
            present = members.diagonal(first, 1, 2)[..., None]
            yield first - reach + self.rule.window, slice(first, first + tile), present

    def _summed(self, members: Tensor, vectors: Tensor) -> Tensor:
        if not self.rule.positions:
            return members @ vectors
        total = vectors.new_zeros(*members.shape[:2], vectors.shape[2])
        for row, part, present in self._by_offset(members):
            total.addcmul_(vectors[:, part] * present, self.offsets[row])
        return total

    def _spread(
        self, members: Tensor, vectors: Tensor, back: Tensor, offset_sums: Tensor
    ) -> Tensor:
        if not self.rule.positions:
            return members.mT @ back
        total = torch.zeros_like(vectors)
        for row, part, present in self._by_offset(members):
            total[:, part].addcmul_(own := back * present, self.offsets[row])
            offset_sums[row] += own.mul_(vectors[:, part]).sum((0, 1))
        return total
