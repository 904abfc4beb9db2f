"""The files that install a judge on another Linux: in a container, or at Gradescope."""

import re
import sys
from importlib import metadata
from pathlib import Path

from floatbook.publishing.files import files_under
from floatbook.publishing.wheel import pack, student_wheel
from floatgrade.model import Source

PYTHON = "/opt/floatgrade/env/bin/python"
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"

_JUDGE = ("cloudpickle", "msgspec", "psutil")
_LINUX = ("landlock>=1.0.0.dev5", "pyprctl>=0.1.3", "pyseccomp>=0.1.2")
# Students reach for these, so a judge has each one that this machine has.
_USUAL = ("mpmath", "pandas", "scipy", "sympy")
_IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)|import +([\w., ]+))", re.MULTILINE)
_INSTALL = f"""\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
umask 022
if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update && apt-get install --yes python3-pip libseccomp2
fi
python3 -m pip install --quiet --no-cache-dir --target /tmp/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/floatgrade/python UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
/tmp/uv/bin/uv venv --python {VERSION} /opt/floatgrade/env
/tmp/uv/bin/uv pip install --python {PYTHON} --requirement requirements.txt
/tmp/uv/bin/uv pip install --python {PYTHON} --no-deps ./*.whl
rm -r /tmp/uv
{PYTHON} -c "import matplotlib.pyplot"  # which lists the fonts once
# Without Landlock, it is this that keeps students' code out of the grader and its references.
chmod 700 /opt/floatgrade/env/lib/python*/site-packages/floatgrade
"""


def imported_by(source: Source) -> frozenset[str]:
    """The modules that an assignment's own code imports."""
    cells = (cell for notebook in source.notebooks for cell in notebook.cells)
    texts = [cell.solution or cell.text for cell in cells if cell.kind == "code"]
    texts += [text.decode("latin-1") for name, text in source.files.items() if name.endswith(".py")]
    clauses = (one or many for text in texts for one, many in _IMPORT.findall(text))
    return frozenset(re.split(r"\W", each.strip())[0] for c in clauses for each in c.split(","))


def requirements(modules: frozenset[str]) -> list[str]:
    """Packages at this machine's versions, so that both give the same scores."""
    providers = metadata.packages_distributions()
    names = {name for module in (*modules, *_USUAL) for name in providers.get(module, ())}
    needed = (each for each in metadata.requires("floatbook") or () if "extra ==" not in each)
    names |= {*_JUDGE, *(re.split(r"[^\w.-]", each)[0] for each in needed)}
    pins = set()
    for installed in map(metadata.distribution, names - {"floatbook", "floatgrade"}):
        # One from a folder or a git URL is on no index, where its name may be a stranger's.
        from_conda = "conda" in (installed.read_text("INSTALLER") or "")
        if from_conda or installed.read_text("direct_url.json") is None:
            pins.add(f"{installed.name}=={installed.version.partition('+')[0]}")
    return [*sorted(pins), *_LINUX]


def installer(modules: frozenset[str]) -> dict[str, bytes]:
    """`install.sh` and what it needs beside it. They hold no assignment."""
    package = Path(__file__).parents[1]
    grader = {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in files_under(package)
        if not path.is_relative_to(package / "assignments")
    }
    return {
        "install.sh": _INSTALL.encode(),
        "requirements.txt": "".join(f"{each}\n" for each in requirements(modules)).encode(),
        **dict([student_wheel(), pack("floatgrade", grader)]),
    }
