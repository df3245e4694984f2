"""A folder for TensorBoard's Projector: `tensorboard --logdir FOLDER`.

`vectors.tsv` has a row of tab-separated values for each line of `metadata.tsv`, which as a
single column has no header. `projector_config.pbtxt` names the two.
"""

from spacy_w2v.formats.content import Rows
from spacy_w2v.formats.text import numbers
from spacy_w2v.outputs import OutputFolder

CONFIG = """\
embeddings {
  tensor_name: "vectors"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def write(output: OutputFolder, rows: Rows) -> None:
    with output.writing() as (folder, _):
        (folder / "projector_config.pbtxt").write_text(CONFIG)
        with (
            (folder / "vectors.tsv").open("wb") as tensor,
            (folder / "metadata.tsv").open("wb") as labels,
        ):
            for words, values in rows:
                tensor.writelines(line + b"\n" for line in numbers(values, b"\t"))
                labels.writelines(word.encode() + b"\n" for word in words)
