"""What to tell someone who uses one of gensim's names."""

from collections.abc import Mapping

FIRST_ARGUMENT = "pass it as the first argument"
KEYWORDS = {
    "vector_size": "use dim",
    "size": "use dim",
    "alpha": "use learning_rate",
    "start_alpha": "use learning_rate",
    "iter": "use epochs",
    "sg": 'use method="skipgram" for 1, and method="cbow" for 0',
    "hs": 'use loss="hierarchical" for 1, and leave it out for 0',
    "bucket": "use buckets, with subwords=True",
    "word_ngrams": "use subwords=True",
    "sentences": f"{FIRST_ARGUMENT}, or for raw strings use texts",
    "corpus_iterable": FIRST_ARGUMENT,
    "corpus_file": f"{FIRST_ARGUMENT}, with pretokenized=True",
    "update": "use init, with the earlier vectors",
    **dict.fromkeys(["max_vocab_size", "max_final_vocab", "trim_rule"], "use min_count"),
    **dict.fromkeys(["min_alpha", "end_alpha"], "leave it out: the rate falls to 0.0001"),
    **dict.fromkeys(["compute_loss", "callbacks"], "read each epoch's loss from vectors.losses"),
    **dict.fromkeys(
        [
            "cbow_mean",
            "shrink_windows",
            "sorted_vocab",
            "batch_words",
            "hashfxn",
            "null_word",
            "comment",
        ],
        "leave it out: there is no such choice",
    ),
    **dict.fromkeys(["binary", "no_header"], "leave it out: the format is recognised"),
    "mmap": "leave it out: our own folders always open memory-mapped",
    "unicode_errors": "use encoding, or skip_damaged=True",
    "case_insensitive": "use case_sensitive",
}
ATTRIBUTES = {
    "wv": "leave it out: these are the word vectors",
    "vectors": "use matrix",
    "vector_size": "use dim",
    **dict.fromkeys(["index_to_key", "index2word"], "use words"),
    **dict.fromkeys(
        ["key_to_index", "vocab"], "use find(word), or keys, which has other spellings too"
    ),
    "get_index": "use row",
    "has_index_for": "use find",
    **dict.fromkeys(["get_vector", "word_vec"], "use vectors[word]"),
    "get_vecattr": "use counts",
    "get_mean_vector": "use embed",
    **dict.fromkeys(["similar_by_word", "similar_by_key", "similar_by_vector"], "use most_similar"),
    "most_similar_cosmul": 'use most_similar with method="mul"',
    "doesnt_match": "use odd_one_out",
    "predict_output_word": "use likely_missing",
    "save_word2vec_format": 'use save with the format "word2vec" or "word2vec-binary"',
    **dict.fromkeys(["evaluate_word_analogies", "evaluate_word_pairs"], "use spacy_w2v.evaluate"),
    **dict.fromkeys(["build_vocab", "train"], "use spacy_w2v.train with init=vectors"),
    "load_word2vec_format": "use spacy_w2v.load",
    "distance": "use 1 - similarity",
    **dict.fromkeys(["add_vector", "add_vectors"], "make new WordVectors(words, matrix)"),
    **dict.fromkeys(["get_normed_vectors", "init_sims"], "use matrix / norms[:, None]"),
    **dict.fromkeys(
        ["n_similarity", "distances", "wmdistance", "rank", "closer_than", "most_similar_to_given"],
        "call it on vectors.to_gensim()",
    ),
}
CLASSES = {
    "Word2Vec": "use train",
    "FastText": "use train with subwords=True",
    "Phrases": "use train with phrases=True",
    "KeyedVectors": "use load, or WordVectors(words, matrix)",
}


def translation(name: str, names: Mapping[str, str]) -> str:
    """A sentence that gives our way, or nothing."""
    return f" That is gensim's name; here, {names[name]}." if name in names else ""
