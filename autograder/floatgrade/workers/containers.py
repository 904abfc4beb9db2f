"""Finds Docker or Podman, builds the judges' image once, and gives the command that starts one."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from floatgrade.errors import CourseError
from floatgrade.fingerprints import fingerprint
from floatgrade.sandbox.wire import SETTINGS
from floatgrade.workers import environment

ENGINES = ("docker", "podman")
# As root in the container, the judge needs no more than this to run code as another user.
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID", "SYS_PTRACE")


def installed_engines() -> list[str]:
    wanted = os.environ.get("FLOATGRADE_ENGINE")
    return [name for name in ([wanted] if wanted else ENGINES) if shutil.which(name)]


def running_engine() -> str | None:
    return next((name for name in installed_engines() if _succeeds(name, "info")), None)


def _succeeds(*command: str) -> bool:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


@functools.cache
def image(engine: str, modules: frozenset[str]) -> str:
    """The image's name, which changes with anything in it. It is built if the engine lacks it."""
    base = os.environ.get("FLOATGRADE_BASE_IMAGE") or f"python:{environment.VERSION}-slim"
    recipe = f"FROM {base}\nCOPY . /tmp/judge\nRUN bash /tmp/judge/install.sh && rm -r /tmp/judge\n"
    files = environment.installer(modules) | {"Dockerfile": recipe.encode()}
    name = f"floatgrade-judge:{fingerprint(files)[:16]}"
    if not _succeeds(engine, "image", "inspect", name):
        _build(engine, name, files)
    return name


def _build(engine: str, name: str, files: dict[str, bytes]) -> None:
    print(f"Building the image {name} with {engine}. This is done once.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        for file, content in files.items():
            Path(folder, file).write_bytes(content)
        command = [engine, "build", "--tag", name, folder]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.__stderr__)
    if done.returncode:
        raise CourseError(
            f"{engine} could not build the image, for the reason above. It needs the internet once."
        )


def judge_command(engine: str, name: str) -> tuple[str, ...]:
    """Jobs come by standard input, so nothing is mounted and there is no network."""
    return (
        *(engine, "run", "--rm", "--interactive", "--pull=never", "--log-driver=none"),
        *("--network=none", "--security-opt=no-new-privileges", "--cap-drop=ALL"),
        *(f"--cap-add={each}" for each in _CAPABILITIES),
        *(f"--env={key}={value}" for key, value in SETTINGS.items()),
        *(name, environment.PYTHON, "-P", "-m", "floatgrade.judge"),
    )
