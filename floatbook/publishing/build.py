"""`floatbook build`: run Jupyter Book in a work folder, then mirror the site into the output."""

import filecmp
import importlib.util
import shutil
from collections.abc import Sequence
from pathlib import Path

from floatbook.content import PACKAGE, ROOT, SOURCE_DATA
from floatbook.publishing import contents
from floatbook.publishing.files import CACHE, BuildError, digest
from floatbook.publishing.stamp import STAMP_FILE, Stamp

WORK_FOLDERS = CACHE / "builds"


def build(out: Path, *, source: Path = ROOT, only: Sequence[str] = ()) -> None:
    """Build the pages under `source`, or `only` some. A failure leaves `out` as it was."""
    if importlib.util.find_spec("jupyter_book") is None:
        raise BuildError(
            "Building the book needs the extra floatbook[book]. "
            'In a clone, run `pip install ".[book]"`.'
        )
    from filelock import FileLock

    out, source = out.resolve(), source.resolve()
    if out.exists() and not out.is_dir():
        raise BuildError(f"{out} is a file. Give a folder to build into.")
    inputs = [source / "book", source / "notebooks", PACKAGE, SOURCE_DATA]
    if out == source or any(map(out.is_relative_to, inputs)):
        raise BuildError(f"{out} is among the book's sources. Give another folder to build into.")
    chosen = list(dict.fromkeys(contents.find_page(name, source) for name in only))
    out.mkdir(parents=True, exist_ok=True)
    _forget_deleted_outputs()
    work = WORK_FOLDERS / digest(str(out))
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"):
        _claim(work, out)
        toc = source / "_toc.yml"
        if chosen:
            toc = work / "_toc.yml"
            toc.write_text(contents.toc_of(chosen), "utf-8")
        site = work / "build" / "html"
        if Stamp.read(site) != Stamp.of_sources(source, toc):
            _run_jupyter_book(source, toc, site, partial=bool(chosen))
        _mirror(site, out)


def _claim(work: Path, out: Path) -> None:
    """Tie a work folder to its output: deleting the output gives a clean build."""
    if not (out / STAMP_FILE).exists():
        shutil.rmtree(work / "build", ignore_errors=True)
        Stamp().write(out)
    (work / "out").write_text(str(out), "utf-8")


def _forget_deleted_outputs() -> None:
    for record in WORK_FOLDERS.glob("*/out"):
        if record.exists() and not Path(record.read_text("utf-8")).exists():
            shutil.rmtree(record.parent, ignore_errors=True)


def _run_jupyter_book(source: Path, toc: Path, site: Path, *, partial: bool) -> None:
    print("Building the book", flush=True)
    from jupyter_book.sphinx import build_sphinx
    from sphinx.util import console

    if not console.color_terminal():
        console.nocolor()
    settings: dict[str, object] = {"external_toc_path": str(toc), "latex_individualpages": False}
    if partial:
        settings["suppress_warnings"] = ["myst.xref_missing", "ref.term"]
    failure = build_sphinx(
        source,
        site,
        noconfig=True,
        path_config=ROOT / "_config.yml",
        confoverrides=settings,
        quiet=True,
    )
    if failure:
        raise BuildError("The book was not built. The cause is above.")


def _mirror(site: Path, out: Path) -> None:
    """Make `out` hold the site, touching only files that a build put there."""
    old, new = Stamp.read(out), Stamp.read(site)
    changed = [name for name in new.files if not _same(site / name, out / name)]
    if foreign := [name for name in changed if name not in old.files and (out / name).exists()]:
        raise BuildError(
            f"{out / foreign[0]} is not from this book, and the build would replace it. "
            "Move it, or build into another folder."
        )
    Stamp(files=sorted({*old.files, *new.files})).write(out)
    for name in set(old.files) - set(new.files):
        (out / name).unlink(missing_ok=True)
    for name in changed:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(site / name, out / name)
    new.write(out)


def _same(built: Path, published: Path) -> bool:
    return published.is_file() and filecmp.cmp(built, published)
