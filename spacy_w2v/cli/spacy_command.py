"""spaCy imports this, through the `spacy_cli` entry point, before it runs any command."""

from spacy.cli import app as spacy_app

from spacy_w2v.cli.app import COMMANDS, new_app

app = new_app(COMMANDS)
spacy_app.add_typer(app, name="w2v")
