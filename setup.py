"""Puts `project.yml` and `configs/` into the wheel, for `spacy-w2v init`."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithProject(build_py):
    def run(self) -> None:
        super().run()
        for file in [Path("project.yml"), *Path("configs").glob("*.cfg")]:
            copy = Path(self.build_lib, "spacy_w2v", "workflow", "template", file)
            self.mkpath(str(copy.parent))
            self.copy_file(str(file), str(copy))


setup(cmdclass={"build_py": BuildWithProject})
