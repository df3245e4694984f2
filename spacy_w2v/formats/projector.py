"""A folder for TensorBoard's Projector: `tensorboard --logdir FOLDER`.

`vectors.tsv` has a row of tab-separated values for each line of `metadata.tsv`, which as a
single column has no header. `projector_config.pbtxt` names the two.
"""

import re
from collections.abc import Iterable

from spacy_w2v.formats.format import Format, Target
from spacy_w2v.formats.rows.keys import table_rows, writable
from spacy_w2v.formats.rows.text import numbers
from spacy_w2v.io.manifests import PROJECTOR
from spacy_w2v.vectors.table import VectorTable

CELL_BREAKS = re.compile(r"[\t\r\n]|^\s+$")  # the Projector drops a blank label's line
CONFIG = """\
embeddings {
  tensor_name: "vectors"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


class Projector(Format):
    name, manifest = "projector", PROJECTOR

    def spaced(self, words: list[str]) -> Iterable[str]:
        return filter(CELL_BREAKS.search, words)

    def unfit(self, words: list[str], at_start: bool) -> Iterable[str]:
        return {""}.intersection(words)

    def write(self, vectors: VectorTable, target: Target) -> int:
        vectors.warn_of_lost_subwords("The projector format")
        with target.folder(PROJECTOR).writing() as (folder, _):
            (folder / "projector_config.pbtxt").write_text(CONFIG)
            with (
                (folder / "vectors.tsv").open("wb") as tensor,
                (folder / "metadata.tsv").open("wb") as labels,
            ):
                for words, values in writable(table_rows(vectors, {}), self, target.replace_spaces):
                    tensor.writelines(line + b"\n" for line in numbers(values, b"\t"))
                    labels.writelines(word.encode() + b"\n" for word in words)
        return len(vectors)


FORMAT = Projector()
