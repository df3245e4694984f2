from spacy_w2v.cli.app import app

if __name__ == "__main__":
    app(prog_name="python -m spacy_w2v")
