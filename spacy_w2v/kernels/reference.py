"""The torch back end: the plain statement of the step, against which the others are tested."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from spacy_w2v.kernels.batch import Batch, Rule, Tiling
from spacy_w2v.kernels.synchronous import SynchronousKernel

# Tiles are differentiated in groups of about this many floats, to bound memory.
GROUP_FLOATS = {"cpu": 1 << 19}
DEVICE_GROUP_FLOATS = 1 << 26


def rows_of(batch: Batch, rule: Rule, tile: int) -> tuple[Tensor, Tensor]:
    """Each tile's input rows, and its target rows: the positives, then the negatives."""
    offsets = torch.arange(-batch.reach, tile + batch.reach, device=batch.starts.device)
    span = batch.words[batch.starts[:, None] + offsets]
    own = span[:, batch.reach : batch.reach + tile]
    bags, positives = (span, own) if rule.cbow else (own, span)
    return bags, torch.cat([positives, batch.negatives], 1)


def pairings(batch: Batch, rule: Rule, tiling: Tiling) -> tuple[Tensor | None, Tensor, Tensor]:
    """Who is in each bag, and the weight and label of each pairing.

    Shapes: members (tiles, positions, input rows), or None where each position is its own bag;
    weights (tiles, positions, targets); labels (targets,).
    """
    device, shared = batch.starts.device, batch.negatives.shape[1]
    own = torch.arange(tiling.tile, device=device)
    distance = torch.arange(-batch.reach, tiling.tile + batch.reach, device=device) - own[:, None]
    places = (batch.starts[:, None] + own)[..., None]
    inside = (-batch.before[places] <= distance) & (distance <= batch.after[places])
    window = inside * ((distance != 0) * (1 - (distance.abs() - 1) * rule.taper))
    positive = torch.diag_embed(window.amax(2)) if rule.cbow else window
    hand = torch.arange(shared, device=device) * tiling.hands // shared
    share = (hand == own[:, None] % tiling.hands) * (rule.negative * tiling.hands / shared)
    weights = torch.cat([positive, positive.sum(2, keepdim=True) * share], 2)
    labels = torch.arange(weights.shape[2], device=device) < positive.shape[2]
    return window if rule.cbow else None, weights, labels.float()


def gradients(
    inputs: Tensor, targets: Tensor, members: Tensor | None, weights: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The ascent directions for `inputs` and `targets` (tiles, rows, width), and tiles' losses."""
    hidden = inputs
    if members is not None:
        hidden = members / members.sum(2, keepdim=True).clamp(min=1) @ inputs
    scores = hidden @ targets.mT
    errors = weights * (labels - scores.sigmoid())
    loss = (weights * (softplus(scores) - labels * scores)).sum((1, 2))
    back = errors @ targets
    return back if members is None else members.mT @ back, errors.mT @ hidden, loss


class TorchKernel(SynchronousKernel):
    def step(self, batch: Batch, rate: float, totals: Tensor) -> None:
        tables, dim = (self.inputs, self.outputs), self.inputs.shape[1]
        rows = rows_of(batch, self.rule, self.tiling.tile)
        touched, slots = zip(*(part.unique(return_inverse=True) for part in rows), strict=True)
        sums = [self.inputs.new_zeros(len(part), dim) for part in touched]
        floats = GROUP_FLOATS.get(self.inputs.device.type, DEVICE_GROUP_FLOATS)
        size = max(1, floats // (rows[1].shape[1] * max(dim, self.tiling.tile)))
        for first in range(0, len(batch.starts), size):
            group = slice(first, min(first + size, len(batch.starts)))
            members, weights, labels = pairings(batch.tiles(first, size), self.rule, self.tiling)
            bags, targets = (torch.embedding(tables[k], rows[k][group]) for k in range(2))
            *parts, loss = gradients(bags, targets, members, weights, labels)
            totals[group] += torch.stack([loss, weights.sum(1) @ labels], 1)
            for total, slot, part in zip(sums, slots, parts, strict=True):
                total.index_add_(0, slot[group].flatten(), part.flatten(0, 1))
        for table, part, total in zip(tables, touched, sums, strict=True):
            total *= rate * (self.clip / total.norm(dim=1, keepdim=True)).clamp(max=1)
            table.index_add_(0, part.long(), total)
