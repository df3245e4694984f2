"""A trained model: what training leaves besides the vectors that users see."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from spacy_w2v.vectors.matrix import Matrix

if TYPE_CHECKING:
    from spacy_w2v.vectors.items import Items

# What a model's second table holds: words' context vectors; the nodes of our Huffman tree, or of
# one that is not stored; rows whose sum over a text's words is the text's vector; or,
# after a teacher, nothing.
OutputKind = Literal["contexts", "tree", "unstored tree", "summands", "nothing"]


@dataclass(frozen=True, repr=False)
class Record:
    """Both tables of a trained model, and how they came to be."""

    inputs: Matrix
    outputs: Matrix
    settings: dict[str, Any]  # every setting, with the derived ones filled in
    losses: list[float]  # each epoch's mean loss per positive pairing
    tokens: int  # in the corpus
    seconds: float  # of training alone
    output_kind: OutputKind = "contexts"
    singular_values: list[float] = field(default_factory=list)
    items: "Items | None" = None
    identity: dict[str, Any] | None = None  # what a checkpoint of the run would have had
    replicates: Matrix | None = None  # (resamples, words, dim) of the table in use

    def rows(self, part: slice = slice(None)) -> Matrix:
        """Rows of the table that the setting `use` chooses."""
        if self.settings["use"] == "sum":
            return self.inputs[part] + self.outputs[part]
        return (self.inputs if self.settings["use"] == "input" else self.outputs)[part]

    def first(self, count: int) -> "Record | None":
        """For the first words alone. A tree needs every word."""
        if self.output_kind in ("tree", "unstored tree") and count < len(self.inputs):
            return None
        replicates = None if self.replicates is None else self.replicates[:, :count]
        tables: Any = {"inputs": self.inputs[:count], "outputs": self.outputs[:count]}
        return replace(self, replicates=replicates, **tables)
