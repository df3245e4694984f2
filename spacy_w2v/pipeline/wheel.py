"""`package`: an installable wheel of a spaCy pipeline.

The archive is written directly, in the layout that `spacy package` gives. That command needs
the network for its build environment, and copies the table several times.
"""

import base64
import hashlib
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version
from thinc.api import to_numpy

from spacy_w2v import __version__
from spacy_w2v.embeddings.word_vectors import WordVectors, require_vectors
from spacy_w2v.errors import InputError
from spacy_w2v.formats.native import write_table
from spacy_w2v.formats.spacy_vocab import META_KEY, is_hashed
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.outputs import OutputFile
from spacy_w2v.settings.loading import Precision, checked_precision
from spacy_w2v.vectors import precision as packing
from spacy_w2v.vectors.matrix import parts
from spacy_w2v.vocab import folding, runtime

GENERATOR = b"Generator: spacy_w2v\n"
WHEEL = b"Wheel-Version: 1.0\n" + GENERATOR + b"Root-Is-Purelib: true\nTag: py3-none-any\n"
LOADER = """\
from spacy.util import load_model_from_init_py
{imports}

def load(**overrides):
    nlp = load_model_from_init_py(__file__, **overrides)
{after}    return nlp
"""
# What the loader gains for a packed table.
UNPACKING = {
    "imports": "from pathlib import Path\nfrom . import precision\n",
    "after": """\
    if "vocab" not in overrides.get("exclude", ()):
        precision.unpack_into(nlp.vocab, next(Path(__file__).parent.glob("*/vocab")))
""",
}
# And for phrases or subwords. spaCy imports `runtime` through its entry point too, so that the
# pipeline still loads after it is saved to a folder.
FOLDING = {"imports": "from . import runtime\n", "after": "    runtime.fold_subwords(nlp.vocab)\n"}
# pip keeps what is installed when a wheel has the same version, so by default the version
# follows the contents.
HASHED_VERSION = "0.0.0+h"
# What spaCy's tokenizers need besides spaCy, by language or by Chinese segmenter.
SPACY_EXTRAS = {"ja": "[ja]", "ko": "[ko]", "th": "[th]"}
SEGMENTERS = {"jieba": "jieba", "pkuseg": "spacy-pkuseg"}


def package(
    vectors: WordVectors,
    folder: PathLike,
    *,
    name: str = "vectors",
    version: str | None = None,
    precision: Precision | None = None,
    force: bool = False,
) -> Path:
    """Write a wheel into `folder`. Once installed, `spacy.load("<lang>_<name>")` opens it.

    Its table is stored at `precision`, or as the vectors were, and is float32 once loaded.
    """
    require_vectors(vectors)
    stored = checked_precision(precision) or vectors.precision
    module_name("", name)
    version = _checked_version(version) if version else None
    nlp = vectors.to_spacy()
    module = module_name(nlp.lang or "xx", name)
    version = version or HASHED_VERSION + _fingerprint(vectors, stored)
    path = Path(folder, f"{module}-{version}-py3-none-any.whl")
    kind = "hashed subword" if is_hashed(nlp.vocab) else "word"
    nlp.meta.update(
        name=module.removeprefix(f"{nlp.lang}_"),
        version=version,
        description=f"{len(nlp.vocab.vectors):,} {kind} vectors of {vectors.dim} dimensions",
    )
    nlp.meta[META_KEY]["precision"] = stored
    with (
        OutputFile(path, force, _is_ours).writing() as new,
        tempfile.TemporaryDirectory(dir=new.parent) as scratch,
    ):
        _lay_out(nlp, Path(scratch), module, version, stored)
        _archive(Path(scratch), new, f"{module}-{version}.dist-info/RECORD")
    return path


def module_name(lang: str, name: str) -> str:
    """spaCy's convention: the language comes first."""
    if not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name):
        raise InputError(
            f"name must be ASCII letters, digits and single underscores; got {name!r}."
        )
    return f"{lang}_" + name.replace("-", "_").removeprefix(f"{lang}_")


def hashed_wheels(folder: Path, module: str) -> Iterator[Path]:
    """Our wheels of this name that were given no version."""
    return filter(_is_ours, folder.glob(f"{module}-{HASHED_VERSION}*.whl"))


def _checked_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion:
        raise InputError(f"version must look like 1.0.0; got {version!r}.") from None


def _fingerprint(vectors: WordVectors, precision: str) -> str:
    lexicon, subwords = vectors.lexicon, vectors.subwords
    about = lexicon.keys, lexicon.tokenization, lexicon.phrases, subwords and subwords.hashing
    digest = hashlib.sha256(repr([*about, lexicon.fold, precision, __version__]).encode())
    table = vectors.matrix
    if subwords and subwords.hashing.is_floret:
        table = subwords.table
    for part in parts(len(table)):
        digest.update(table[part].tobytes())
    return digest.hexdigest()[:8]


def _is_ours(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as wheel:
            names = [name for name in wheel.namelist() if name.endswith(".dist-info/WHEEL")]
            return any(GENERATOR in wheel.read(name) for name in names)
    except (OSError, zipfile.BadZipFile):
        return False


def _requirements(nlp: Any) -> list[str]:
    from spacy.cli.package import get_third_party_dependencies

    tokenizer = nlp.config["nlp"]["tokenizer"]
    extra = SPACY_EXTRAS.get(nlp.lang, "") if f".{nlp.lang}." in tokenizer["@tokenizers"] else ""
    needs = [f"spacy{extra}{nlp.meta['spacy_version']}", SEGMENTERS.get(tokenizer.get("segmenter"))]
    needs += ["pyvi"] if tokenizer.get("use_pyvi") else []
    config = nlp.config.copy()
    # The wheel carries its components' code, even if another wheel's copy runs here.
    config["components"] = {}
    others = get_third_party_dependencies(config, exclude=["spacy", "spacy-w2v"])
    return [*filter(None, needs), *others]


def _lay_out(nlp: Any, root: Path, module: str, version: str, precision: str) -> None:
    code, info = root / module, root / f"{module}-{version}.dist-info"
    code.mkdir()
    info.mkdir()
    nlp.to_disk(code / f"{module}-{version}")
    (code / "meta.json").write_bytes((code / f"{module}-{version}" / "meta.json").read_bytes())
    points = f"[spacy_models]\n{module} = {module}\n"
    additions, modules = [], []
    if precision != "float32":
        table = to_numpy(nlp.vocab.vectors.data)
        stored = code / f"{module}-{version}" / "vocab"
        (stored / "vectors").unlink()
        write_table(stored / packing.PACKED, table.shape, table.__getitem__, precision)
        additions, modules = [UNPACKING], [packing.__file__]
    if nlp.pipe_names or is_hashed(nlp.vocab):
        points += f"[spacy_factories]\n{runtime.PHRASES} = {module}.runtime:PhraseMerger\n"
        additions.append(FOLDING)
        modules += [runtime.__file__, folding.__file__]
    lines = {part: "".join(one.get(part, "") for one in additions) for part in UNPACKING}
    (code / "__init__.py").write_text(LOADER.format(**lines))
    for file in map(Path, modules):
        (code / file.name).write_bytes(file.read_bytes())
    headers = ["Metadata-Version: 2.1", f"Name: {module}", f"Version: {version}"]
    headers += [f"Summary: {nlp.meta['description']}"]
    headers += [f"Requires-Dist: {need}" for need in _requirements(nlp)]
    (info / "METADATA").write_text("\n".join(headers) + "\n")
    (info / "WHEEL").write_bytes(WHEEL)
    (info / "entry_points.txt").write_text(points)


def _archive(root: Path, path: Path, record_name: str) -> None:
    record = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for file in sorted(filter(Path.is_file, root.rglob("*"))):
            name = file.relative_to(root).as_posix()
            # Floats hardly compress, and trying would take most of the time.
            wheel.write(
                file, name, zipfile.ZIP_STORED if file.name in ("vectors", packing.PACKED) else None
            )
            with file.open("rb") as contents:
                digest = base64.urlsafe_b64encode(hashlib.file_digest(contents, "sha256").digest())
            record.append(f"{name},sha256={digest.decode().rstrip('=')},{file.stat().st_size}\n")
        wheel.writestr(record_name, "".join([*record, f"{record_name},,\n"]))
