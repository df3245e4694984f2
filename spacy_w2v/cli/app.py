"""The app behind `spacy-w2v`, `python -m spacy_w2v` and `python -m spacy w2v`."""

from spacy_w2v.cli import making, queries, workflow
from spacy_w2v.cli.wiring import add_command, new_app
from spacy_w2v.corpus.settings import TextSettings
from spacy_w2v.training.settings import Settings

app = new_app("Train static word vectors and package them for spaCy.")
add_command(app, making.prepare, TextSettings)
add_command(app, making.train, Settings, TextSettings)
for command in (making.package, queries.neighbors, queries.analogy, queries.evaluate):
    add_command(app, command)

steps = new_app("Steps that project.yml uses.")
add_command(steps, workflow.prepare, TextSettings, switches=False)
for step in (workflow.verify, workflow.neighbors, workflow.baseline, workflow.compare):
    add_command(steps, step)
app.add_typer(steps, name="workflow", hidden=True)
