"""Build gensim for this Python and install it, in about a minute. It needs a C++ compiler.

gensim 4.4 has no wheel for Python 3.14, and the C files in its source release are too old for it.
So they are made anew from their Cython sources. That of `fastss` is missing from the release, so
gensim's Levenshtein index, which spacy_w2v does not use, is left out.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

VERSION = "4.4.0"
PIP = [sys.executable, "-m", "pip", "--quiet"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        download = ["download", "--no-deps", "--no-binary=gensim", "--dest", folder]
        subprocess.run([*PIP, *download, f"gensim=={VERSION}"], check=True)
        source = Path(folder, f"gensim-{VERSION}")
        with tarfile.open(f"{source}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        (source / "gensim/similarities/fastss.pyx").write_text("FastSS = editdist = None\n")
        for module in source.rglob("*.pyx"):
            for suffix in (".c", ".cpp"):
                module.with_suffix(suffix).unlink(missing_ok=True)
        subprocess.run([*PIP, "install", source], check=True)


if __name__ == "__main__":
    main()
