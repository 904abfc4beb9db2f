"""Keeps a course its instructor's own when root has worked in it."""

import contextlib
import os
import stat
from pathlib import Path


def give(folder: Path, uid: int, gid: int) -> None:
    """Change the owner of all that is in a folder, and of nothing that a link leads to."""
    os.chown(folder, uid, gid)
    for _, folders, files, parent in os.fwalk(folder):
        for name in (*folders, *files):
            with contextlib.suppress(FileNotFoundError):
                found = os.lstat(name, dir_fd=parent)
                if found.st_uid != uid and (found.st_nlink == 1 or stat.S_ISDIR(found.st_mode)):
                    os.chown(name, uid, gid, dir_fd=parent, follow_symlinks=False)


def hand_back(folder: Path) -> None:
    """After `sudo floatgrade ...`, files left to root would stop Formgrader from grading."""
    if os.name == "posix" and os.geteuid() == 0 and (found := folder.stat()).st_uid != 0:
        give(folder, found.st_uid, found.st_gid)
