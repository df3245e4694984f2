"""The phases of a step on numba, as one of a crew works through them."""

from typing import Any

from spacy_w2v.backends.batch import Array
from spacy_w2v.backends.numba.blocks import OPTIONS, fetch_ahead
from spacy_w2v.backends.numba.crew import finish, publish, read_task, take
from spacy_w2v.backends.numba.plan import Plan
from spacy_w2v.backends.numba.scratch import Scratch
from spacy_w2v.backends.numba.slots import FIRST_LONE, LAST_LONE
from spacy_w2v.backends.numba.tile import fetch_tile, sum_tile
from spacy_w2v.backends.numba.update import apply_slots, average_bags, cut
from spacy_w2v.host.jit import compiled

# The first and the last are only for subwords.
AVERAGE, DIFFERENTIATE, APPLY, APPLY_TO_BUCKETS = range(4)


@compiled(nogil=True, **OPTIONS)
def train_tiles(
    board: Array,
    own: Plan,
    turn: int,
    is_new: bool,
    home: int,
    paths: Array,
    offsets: Array,
    others: Any,
    s: Scratch,
) -> None:
    """`CrewKernel.work`. numba compiles only the branches that apply, by which arguments are None:
    `paths` without a tree, `offsets` without positions, and `others` for plain skip-gram, so that
    a first run with the defaults does not wait for the other models."""
    if is_new:
        publish(board, turn, own)
    while True:
        task = take(board, turn, home)
        if task < 0:
            return
        plan, phase, part, parts = read_task(board, task, own)
        has_bags = len(plan.bags.rows) > 0
        step, kind = (phase // 4, phase % 4) if has_bags else (phase // 2, phase % 2 + 1)
        if kind == DIFFERENTIATE:
            tiles = min(plan.per_step, len(plan.starts) - step * plan.per_step)
            first = step * plan.per_step + tiles * part // parts
            last = step * plan.per_step + tiles * (part + 1) // parts
            for tile in range(first - 1, last):  # each tile's rows are fetched during the last
                if tile + 1 < last:
                    fetch_tile(s, plan, paths, tile + 1)
                if tile >= first:
                    sum_tile(s, plan, paths, offsets, others, tile)
                    lone = plan.keys[plan.layout[tile, FIRST_LONE] : plan.layout[tile, LAST_LONE]]
                    apply_slots(plan, plan.rates[step], lone, s)
                while s.queue[0]:
                    fetch_ahead(s.queue)
        else:
            listed = step + len(plan.rates) * (kind == APPLY_TO_BUCKETS)
            keys = plan.keys[plan.bounds[listed, 0] : plan.bounds[listed, 1]]
            if kind == AVERAGE:
                keys = keys[plan.first_words[step] :]
            keys = keys[cut(keys, part, parts) : cut(keys, part + 1, parts)]
            if others is not None and kind == AVERAGE:
                average_bags(plan, keys)
            else:
                apply_slots(plan, plan.rates[step], keys, s)
        finish(board, task)
