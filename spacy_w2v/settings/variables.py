"""The variables of `project.yml`."""

from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from spacy_w2v.settings.declarations import Setting, section
from spacy_w2v.settings.loading import Precision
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
    """Where convert writes. Default: in the output folder."""
    to: Annotated[str, Setting("")]
    """The format that convert writes."""
    replace_spaces: Annotated[str, Setting("")]
    """What convert writes for spaces in keys."""
    precision: Annotated[Precision | None, Setting()]
    """How package and convert store values."""
    labelled: Annotated["PathLike", Setting("", is_path=True)]
    """Labelled texts for downstream: a table, a CoNLL file or a DocBin."""
    labelled_dev: Annotated["PathLike", Setting("", is_path=True)]
    """The labelled texts that choose the best model."""
    labelled_test: Annotated["PathLike", Setting("", is_path=True)]
    """The texts that it is tested on."""
    text_field: Annotated[str, Setting("text")]
    """The labelled texts' field for the text. Default: text."""
    label_field: Annotated[str, Setting("")]
    """The labelled texts' field for the label."""
    component: Annotated[Literal["textcat", "ner", "tagger"] | None, Setting()]
    """What downstream trains. Default: the one that the texts are labelled for."""
    classifier: Annotated["PathLike", Setting("", is_path=True)]
    """spaCy's config for that component. Default: configs/<component>.cfg."""
    runs: Annotated[int, Setting(3, least=1)]
    """How many seeds it is trained with. Default: 3."""
    text8: Annotated["PathLike", Setting("assets/text8.zip", is_path=True)]
    """What the step text8 trains on. Default: assets/text8.zip."""
    text8_md5: Annotated[str, Setting("")]
    """That file's checksum."""


class ProjectSettings(TrainSettings, StepSettings, total=False):
    """All that `init` takes, besides the corpus."""


@section("Steps")
class VariableSettings(ProjectSettings, total=False):
    corpus: Annotated["PathLike", Setting("", is_path=True)]
    """A file or folder of text."""
