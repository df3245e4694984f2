"""A chart as PNG or SVG: in a notebook, and in a file that bears our signature."""

import struct
import zlib
from pathlib import Path

from spacy_w2v.errors import InputError
from spacy_w2v.io.inputs import PathLike
from spacy_w2v.io.outputs import OutputFile, is_signed, signature, signed_markup
from spacy_w2v.report.charts import Spec


class Picture:
    """A notebook shows it when it ends a cell."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def __repr__(self) -> str:
        return "<Picture: a notebook shows it, and save writes it as .png or .svg>"

    def _repr_svg_(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.spec)

    def save(self, path: PathLike, *, force: bool = False) -> "PictureFile":
        """Write it as PNG or SVG, by the suffix."""
        import vl_convert

        with picture_file(path := Path(path), force).writing() as new:
            if path.suffix.lower() == ".svg":
                new.write_bytes(signed_markup(self._repr_svg_().encode()))
            else:
                new.write_bytes(_signed_png(vl_convert.vegalite_to_png(self.spec, scale=2)))
        return PictureFile(path)


class PictureFile(type(Path())):  # type: ignore[misc]
    """A path, which a notebook shows as its picture."""

    def _repr_svg_(self) -> str | None:
        return self.read_text("utf-8") if self.suffix.lower() == ".svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.read_bytes() if self.suffix.lower() == ".png" else None


def picture_file(path: Path, force: bool) -> OutputFile:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path} should end in .png or .svg. Choose another name.")
    (output := OutputFile(path, force, is_signed)).check()
    return output


def _signed_png(picture: bytes) -> bytes:
    """The signature is a chunk of text, before the 12 bytes that end every PNG."""
    kind = b"tEXtSoftware\0"
    start = picture[:-12] + struct.pack(">I", len(kind) - 4 + len(signature(b""))) + kind
    mark = signature(start)
    return start + mark + struct.pack(">I", zlib.crc32(kind + mark)) + picture[-12:]
