"""Running a command in this process, and waiting for one in another."""

import json
import time

from typer.testing import CliRunner

from spacy_w2v.cli.app import COMMANDS, new_app

app = new_app(COMMANDS)

GLOVE = "king 1.0 1.0\nman 1.0 0.0\nwoman -1.0 0.0\nqueen -1.0 1.0\n- 0.5 -2.0\n"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def result(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
