"""Podman with a base image of our own making, as no image registry need be within reach."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from floatgrade.fingerprints import fingerprint
from floatgrade.workers import environment
from tests.platforms.programs import HOME, debian, locked, run

_SETTINGS = """\
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "none"
{profile}
[engine]
runtime = "runc"
"""
_OFFLINE = {
    "etc/pip.conf": "[global]\nno-index = true\nfind-links = /wheels\n",
    "etc/uv/uv.toml": 'no-index = true\nfind-links = ["/wheels"]\n',
}
_LANDLOCK = ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]


def variables(folder, *, landlock=True):
    """The environment in which Podman runs here, with Landlock in its containers or without."""
    folder.mkdir(parents=True, exist_ok=True)
    denied = [{"names": _LANDLOCK, "action": "SCMP_ACT_ERRNO", "errnoRet": 38}]
    profile = {"defaultAction": "SCMP_ACT_ALLOW", "syscalls": denied}
    (folder / "seccomp.json").write_text(json.dumps(profile))
    line = "" if landlock else f'seccomp_profile = "{folder}/seccomp.json"'
    (folder / "containers.conf").write_text(_SETTINGS.format(profile=line))
    return os.environ | {
        "CONTAINERS_CONF": str(folder / "containers.conf"),
        "FLOATGRADE_ENGINE": "podman",
        "FLOATGRADE_BASE_IMAGE": base_image(),
    }


def base_image():
    """Debian with Python and pip, and with wheels in place of a package index."""
    if os.geteuid() != 0:
        pytest.fail("Making the base image needs root.", pytrace=False)
    debian("podman", "runc", "debootstrap")
    wanted = [*environment.requirements(frozenset()), "uv"]
    name = f"localhost/floatgrade-test-base:{fingerprint(wanted)[:12]}"
    with locked("base-image"):
        if run("podman", "image", "exists", name, check=False).returncode:
            root = HOME / "debian-root"
            shutil.rmtree(root, ignore_errors=True)
            packages = "--include=python3,python3-pip,libseccomp2"
            run("debootstrap", "--variant=minbase", packages, "bookworm", root)
            shutil.rmtree(root / "var/cache/apt")
            download = ("download", "--quiet", "--python-version=3.11", "--only-binary=:all:")
            run(sys.executable, "-m", "pip", *download, "--dest", root / "wheels", *wanted)
            for path, text in _OFFLINE.items():
                Path(root, path).parent.mkdir(exist_ok=True)
                Path(root, path).write_text(text)
            run("tar", "--create", "--file", archive := f"{root}.tar", "--directory", root, ".")
            run("podman", "import", "--change", "ENV PATH=/usr/sbin:/usr/bin", archive, name)
            shutil.rmtree(root)
            Path(archive).unlink()
    return name
