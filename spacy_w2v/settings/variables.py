"""The variables of `project.yml`."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from spacy_w2v.settings.declarations import Setting, section
from spacy_w2v.settings.training import TrainSettings

if TYPE_CHECKING:
    from spacy_w2v.io.inputs import PathLike


@section("Steps")
class StepSettings(TypedDict, total=False):
    """The variables that are no setting of a command."""

    config: Annotated["PathLike", Setting("", is_path=True)]
    """A file of training settings."""
    output: Annotated["PathLike", Setting("output", is_path=True)]
    """Where everything is written. Default: output."""
    name: Annotated[str, Setting("vectors")]
    """The pipeline is <lang>_<name>. Default: vectors."""
    word: Annotated[str, Setting("king")]
    """Whose neighbours to print. Default: king."""
    wordnet: Annotated["PathLike", Setting("", is_path=True)]
    """WordNet's folder or zip."""
    vectors: Annotated["PathLike", Setting("", is_path=True)]
    """Vectors to use in place of the trained ones."""
    converted: Annotated["PathLike", Setting("", is_path=True)]
    """Where convert writes."""
    to: Annotated[str, Setting("")]
    """The format that convert writes."""
    replace_spaces: Annotated[str, Setting("")]
    """What convert writes for spaces in keys."""
    labelled: Annotated["PathLike", Setting("", is_path=True)]
    """Labelled texts for downstream."""
    labelled_test: Annotated["PathLike", Setting("", is_path=True)]
    """Its test texts."""
    text_field: Annotated[str, Setting("text")]
    """Their field for the text. Default: text."""
    label_field: Annotated[str, Setting("")]
    """Their field for the label."""
    classifier: Annotated["PathLike", Setting("configs/textcat.cfg", is_path=True)]
    """spaCy's config for the classifier. Default: configs/textcat.cfg."""
    runs: Annotated[int, Setting(1, least=1)]
    """How many seeds the classifier is trained with. Default: 1."""
    text8: Annotated["PathLike", Setting("assets/text8.zip", is_path=True)]
    """What the step text8 trains on. Default: assets/text8.zip."""
    text8_md5: Annotated[str, Setting("")]
    """Its checksum."""


class ProjectSettings(TrainSettings, StepSettings, total=False):
    """All that `init` takes, besides the corpus."""


@section("Steps")
class VariableSettings(ProjectSettings, total=False):
    corpus: Annotated["PathLike", Setting("", is_path=True)]
    """A file or folder of text."""
