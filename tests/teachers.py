"""Tiny sentence-transformers, and the texts that their tokenizers learn from."""

import random

import torch

NAMES = [first + last for first in "bdfgklmn" for last in ("at", "et", "it", "ot", "ut")]
FILLERS = ["the", "of"]
WIDTH = 16


def texts_of(count, seed=0):
    draw = random.Random(seed)
    return [draw.sample(NAMES, 3) + draw.choices(FILLERS, k=2) for _ in range(count)]


def tokenizer_of(kind):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

    options = {"special_tokens": ["[UNK]"], "show_progress": False}
    model, splitter, trainer = {
        "wordpiece": (
            models.WordPiece(unk_token="[UNK]"),
            pre_tokenizers.Whitespace(),
            trainers.WordPieceTrainer(**options),
        ),
        "bpe": (
            models.BPE(unk_token="[UNK]"),
            pre_tokenizers.ByteLevel(),
            trainers.BpeTrainer(**options),
        ),
        "unigram": (
            models.Unigram(),
            pre_tokenizers.Metaspace(),
            trainers.UnigramTrainer(unk_token="[UNK]", **options),
        ),
    }[kind]
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.train_from_iterator(map(" ".join, texts_of(200)), trainer)
    tokenizer.add_tokens(["added"])
    return tokenizer


def transformer(folder, kind):
    """One layer, pooled and then projected to another width. Padding is the unknown token."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    torch.manual_seed(0)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=tokenizer_of(kind), unk_token="[UNK]", pad_token="[UNK]"
    )
    sizes = {
        "hidden_size": 24,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 8,
    }
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder / "bert")
    tokenizer.save_pretrained(folder / "bert")
    layers = [
        modules.Transformer(str(folder / "bert")),
        modules.Pooling(24),
        modules.Dense(24, WIDTH),
    ]
    SentenceTransformer(modules=layers).save(str(folder / "teacher"), create_model_card=False)
    return folder / "teacher"
