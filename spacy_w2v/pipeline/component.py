"""The component `w2v_most_similar`. Every spaCy pipeline imports this, so it imports little."""

from spacy.language import Language
from spacy.tokens import Doc, Span, Token


@Language.factory("w2v_most_similar")
class MostSimilar:
    """Gives Token, Span and Doc the method `._.most_similar(topn=10)`, and changes no Doc."""

    def __init__(self, nlp: Language, name: str) -> None:
        _register()

    def __call__(self, doc: Doc) -> Doc:
        if not Doc.has_extension("most_similar"):  # in a process that unpickled the pipeline
            _register()
        return doc


def _register() -> None:
    for kind in (Token, Span, Doc):
        kind.set_extension("most_similar", method=most_similar, force=True)


def most_similar(
    words: Token | Span | Doc,
    topn: int = 10,
    *,
    restrict_vocab: int | None = None,
    device: str | None = None,
) -> list[tuple[str, float]]:
    from spacy_w2v.pipeline.neighbors import neighbors

    tokens = [words] if isinstance(words, Token) else words
    return neighbors(tokens, words.vocab, topn, restrict_vocab, device)
