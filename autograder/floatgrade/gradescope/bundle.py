"""Writes the zip that Gradescope's Configure Autograder page takes."""

import io
import zipfile

from msgspec import msgpack

from floatgrade.course.folder import Course
from floatgrade.course.roster import identifiers, load_roster
from floatgrade.course.source import read_source
from floatgrade.gradescope.settings import FILE, Settings
from floatgrade.workers import environment

_SETUP = "#!/usr/bin/env bash\nexec bash /autograder/source/install.sh\n"
_RUN = f"""\
#!/usr/bin/env bash
set -e
# Students' code runs as another user, or under Landlock. This shuts the former out.
chmod 700 /autograder
exec {environment.PYTHON} -P -m floatgrade.gradescope.run /autograder
"""


def read_settings(course: Course, assignment: str) -> Settings:
    with course.gradebook() as gradebook:
        source = read_source(course, gradebook, assignment)
    roster = load_roster(course)
    people = [sorted(identifiers(roster, student)) for student in roster]
    return Settings(source, course.policy().limits, course.settings.book_url, people)


def autograder_zip(settings: Settings) -> bytes:
    files = environment.installer(environment.imported_by(settings.source))
    files |= {FILE: msgpack.encode(settings)}
    files |= {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.encode()}
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, whose modes these are, even when written on Windows
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100600) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
