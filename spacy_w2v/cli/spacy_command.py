"""spaCy imports this, through the `spacy_cli` entry point, before it runs any command."""

from spacy.cli import app as spacy_app

from spacy_w2v.cli.app import app

spacy_app.add_typer(app, name="w2v")
