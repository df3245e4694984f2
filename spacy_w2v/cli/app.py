"""The app behind `spacy-w2v`, `python -m spacy_w2v` and `python -m spacy w2v`."""

import gc

from spacy_w2v.cli import judging, making, picturing, queries, reshaping, workflow
from spacy_w2v.cli.wiring import Function, add_command, new_app
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.formats.settings import LoadSettings
from spacy_w2v.training.settings import RunSettings, Settings

READ_VECTORS: list[Function] = [
    *(making.package, reshaping.convert, reshaping.attach),
    *(reshaping.center, reshaping.prune, reshaping.retrofit),
    *(queries.neighbors, queries.analogy, queries.similarity, queries.odd_one_out, queries.embed),
    *(queries.predict, queries.search),
    *(judging.evaluate, judging.wordnet, judging.check, picturing.plot, picturing.report),
]

app = new_app("Train, convert, query and judge static word vectors, and package them for spaCy.")
add_command(app, workflow.init, Settings, TextSettings)
add_command(app, making.prepare, TextSettings)
add_command(app, making.train, Settings, RunSettings, TextSettings)
for command in READ_VECTORS:
    add_command(app, command, LoadSettings)

add_command(app, workflow.workflow, hidden=True)


def main(name: str | None = None) -> None:
    """A command's objects mostly live until it ends, so looking for garbage is wasted time."""
    gc.set_threshold(500_000)
    try:
        app(prog_name=name)
    finally:
        gc.freeze()
