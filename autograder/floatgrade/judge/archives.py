"""Opens the zips that a student hands in, within the limits on a submission."""

import io
import re
import zipfile
import zlib

from floatgrade.model import MEGABYTE, Job

_LITTER = re.compile(r"(^|/)(__MACOSX|__pycache__|\.[^/]*)(/|$)|^/|/$")  # `..` too


def with_zips_opened(job: Job) -> tuple[dict[str, bytes], list[str]]:
    """The files, with those of `work.zip` in a folder `work.zip/`, and what could not be opened."""
    files, problems, limits = dict(job.files), [], job.policy.limits
    for name, content in job.files.items():
        if not name.lower().endswith(".zip") or name in job.source.files:
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                paths = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
                entries = {path: each for path, each in paths.items() if not _LITTER.search(path)}
                size = sum(map(len, files.values())) + sum(e.file_size for e in entries.values())
                if size > limits.submission_mb * MEGABYTE:
                    raise ValueError(f"it would pass the limit of {limits.submission_mb:,} MB")
                if len(files) + len(entries) > limits.files:
                    raise ValueError(f"it would pass the limit of {limits.files:,} files")
                # Other methods unpack without regard to the size that they state.
                if any(each.compress_type > zipfile.ZIP_DEFLATED for each in entries.values()):
                    raise ValueError("it is compressed in an unusual way")
                for path, entry in entries.items():
                    files[f"{name}/{path}"] = archive.open(entry).read(entry.file_size)
        except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError) as error:
            problems.append(f"{name} was not opened: {error}.")
    return files, problems
