"""The teacher: a sentence-transformer, whatever its tokenizer, pooling and projection."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spacy_w2v.errors import InputError, require
from spacy_w2v.vectors.matrix import Matrix

# Characters in a batch, with some for each text's special tokens. A CPU's should fit its cache.
CPU_BATCH, GPU_BATCH, SPECIAL_TOKENS = 4000, 60_000, 10
# On a CPU torch keeps megabytes for each shape of batch that it meets, and would grow by gigabytes.
SHAPES_REMEMBERED = "32"
TRIED_TEXTS, HALF_ERROR = 64, 0.03  # bfloat16 is used if it errs by less of those texts' spread


class Teacher:
    """`name` is a folder or a model on the Hugging Face hub. No code of the model's own is run."""

    def __init__(self, name: str, prompt: str | None, device: str) -> None:
        require("sentence_transformers", "A teacher")
        self.name, self.prompt, self.device = name, prompt, device
        self.is_half: bool | None = None
        for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(cache, SHAPES_REMEMBERED)
        if Path(name).is_file() or (name.startswith((".", "/", "~")) and not Path(name).exists()):
            raise InputError(f"The teacher {name} is no folder. Check the path.")
        with self._blamed("load"), _without_bars():
            from sentence_transformers import SentenceTransformer

            self.model = SentenceTransformer(name, device=device).float()
        self.width: int = self._encoded(["a"], False).shape[1]

    @contextmanager
    def _blamed(self, verb: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # of many kinds, from the hub, the files or the model
            reason = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"Cannot {verb} the teacher {self.name} ({reason}). Name the folder of a "
                "sentence-transformer, or one on the Hugging Face hub, such as "
                "sentence-transformers/all-MiniLM-L6-v2."
            ) from None

    @cached_property
    def fingerprint(self) -> str:
        """Of its modules, weights and own prompt."""
        checksum = zlib.crc32(repr([self.model, self.model.prompts]).encode())
        for weights in self.model.state_dict().values():
            checksum = zlib.crc32(weights.cpu().contiguous().numpy(), checksum)
        return f"{checksum:08x}"

    def embed(self, texts: list[str]) -> Matrix:
        """A row for each text. Texts of about one length are the quickest."""
        if self.is_half is None:
            self.is_half = _has_bfloat16(self.device) and self._is_exact_enough(texts)
        rows = self._encoded(texts, self.is_half)
        for place in np.flatnonzero(~np.isfinite(rows).all(1))[:1]:
            raise InputError(
                f"The teacher's vector for {texts[place][:60]!r} is not finite. Choose another."
            )
        return rows

    def heeds_case(self, texts: list[str]) -> bool:
        written, lowered = (
            self._encoded(some, False) for some in (texts, [*map(str.lower, texts)])
        )
        return not np.allclose(written, lowered, atol=1e-4)

    def _is_exact_enough(self, texts: list[str]) -> bool:
        full, half = (self._encoded(texts[:TRIED_TEXTS], is_half) for is_half in (False, True))
        return bool(np.linalg.norm(half - full) < HALF_ERROR * np.linalg.norm(full - full.mean(0)))

    def _encoded(self, texts: list[str], is_half: bool) -> Matrix:
        import torch

        size = sum(map(len, texts)) / len(texts) + SPECIAL_TOKENS + len(self.prompt or "")
        batch = max(1, int((CPU_BATCH if self.device == "cpu" else GPU_BATCH) / size))
        kind = torch.device(self.device).type
        with self._blamed("run"), torch.autocast(kind, torch.bfloat16, is_half):
            rows: Any = self.model.encode(
                texts, prompt=self.prompt, batch_size=batch, show_progress_bar=False
            )
        return np.asarray(rows, np.float32)


def _has_bfloat16(device: str) -> bool:
    import torch

    if device == "cpu":
        return bool(torch.cpu._is_avx512_bf16_supported())
    return device.startswith("cuda") and torch.cuda.get_device_capability(device) >= (8, 0)


@contextmanager
def _without_bars() -> Iterator[None]:
    from transformers.utils import logging

    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if had_bars:
            logging.enable_progress_bar()
