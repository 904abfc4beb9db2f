"""The running Floatbook as a wheel, for students. It is on no registry, so this is how it travels.

The wheel is packed from the files in use, since an installed copy's source may be gone.
"""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from floatbook.content import PACKAGE, ROOT
from floatbook.publishing.files import files_under

_DESCRIPTION = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")


class Wheel(NamedTuple):
    """A wheel's file name, which pip reads, and its bytes."""

    name: str
    content: bytes


def wheel_name(distribution: str = "floatbook") -> str:
    """The file name of an installed distribution's wheel."""
    return f"{distribution}-{metadata.version(distribution)}-py3-none-any.whl"


def student_wheel() -> Wheel:
    """The package with the book's pages and data. The same files always give the same bytes."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layout = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    data = f"floatbook-{metadata.version('floatbook')}.data/data"
    places = {"floatbook": PACKAGE}
    places |= {target: ROOT / source for source, target in layout["force-include"].items()}
    for source, target in layout.get("shared-data", {}).items():
        places[f"{data}/{target}"] = PACKAGE.parent / source
    return pack("floatbook", dict(_members(places)))


def _members(places: Mapping[str, Path]) -> Iterator[tuple[str, bytes]]:
    for target, source in places.items():
        for path in files_under(source) if source.is_dir() else [source]:
            # The book has no .ipynb. One in a checkout is somebody's work, perhaps a solution.
            if path.suffix != ".ipynb":
                yield Path(target, path.relative_to(source)).as_posix(), path.read_bytes()


def pack(distribution: str, files: Mapping[str, bytes]) -> Wheel:
    """A wheel of `files`, by their paths in it, with the installed distribution's metadata."""
    installed = metadata.distribution(distribution)
    info = f"{distribution}-{installed.version}.dist-info"
    members = dict(sorted(files.items()))
    for name in _DESCRIPTION:
        if text := installed.read_text(name):
            members[f"{info}/{name}"] = text.encode()
    record = io.StringIO()
    rows = [(name, _hash(content), len(content)) for name, content in members.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    members[f"{info}/RECORD"] = record.getvalue().encode()
    return Wheel(wheel_name(distribution), zipped(members))


def zipped(members: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """A zip archive that depends on nothing but its members: not on the time, nor the umask."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = comment
        for name, content in members.items():
            entry = zipfile.ZipInfo(name, date_time=(2020, 1, 2, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            dense = name.endswith((".whl", ".npy"))
            archive.writestr(entry, content, zipfile.ZIP_STORED if dense else zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _hash(content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"sha256={digest.decode().rstrip('=')}"
