"""Opens nbgrader's gradebook, with two tables of ours in it, and explains what goes wrong."""

from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from nbgrader import api, dbutil
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import (
    URL,
    Column,
    MetaData,
    String,
    Table,
    Text,
    create_engine,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.schema import CreateTable

from floatgrade.errors import CourseError

_OURS = MetaData()
# Everyone who has ever been in the course. nbgrader keeps no trace of a student that it removes.
_ENROLLED = Table("floatgrade_enrolled", _OURS, Column("id", String(128), primary_key=True))
# A `marks.History` for each submission. Here, it changes in one transaction with the marks.
HISTORIES = Table(
    "floatgrade_history",
    _OURS,
    Column("id", String(32), primary_key=True),
    Column("content", Text, nullable=False),
)

_DAMAGED = (
    "It is damaged, and was left as it is. Put back a copy from a backup. With no backup, move it "
    "away, run `nbgrader generate_assignment --force` for each assignment, import the roster and "
    "grade again. You will then have to enter the marks and the dates again."
)
_ADVICE = {
    "SQLITE_FULL": "The disk is full. Make room and try again: all that was saved is still there.",
    "SQLITE_IOERR": "Check that the disk has room and try again: all that was saved is there.",
    "SQLITE_BUSY": "Another program is writing to it. Try again when that has finished.",
    "SQLITE_READONLY": "Check that you may write to it, and to its folder.",
    "SQLITE_CANTOPEN": "Check that you may write to it, and that the disk has room.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


class Gradebook(api.Gradebook):  # type: ignore[misc]
    """In a `with` block, it turns the database's errors into CourseError."""

    def __init__(self, layout: CourseDirectory, graded: Callable[[], set[str]]) -> None:
        """`graded` gives the students who have a result in the course's folder."""
        url, path = layout.db_url, Path(layout.root, "gradebook.db")
        if url == f"sqlite:///{path}":  # as text, a ? or % in the path would be read as a URL's
            url = URL.create("sqlite", database=str(path))
            if path.exists() and not path.stat().st_size and graded():
                raise CourseError(f"The gradebook {path} is empty. {_DAMAGED}")
        try:
            tables = _prepare(url)
            super().__init__(url, layout.course_id)
            # Release 0.1.0 kept no list, but it left a result for each student that it graded.
            is_older = _ENROLLED.name not in tables and self.db.scalar(select(api.Assignment.id))
            self._remember_students(graded() if is_older else set())
        except (DBAPIError, api.InvalidEntry) as error:
            raise _explained(error) from None

    def _remember_students(self, others: set[str]) -> None:
        present = set(self.db.scalars(select(api.Student.id)))
        known = set(self.db.scalars(select(_ENROLLED.c.id)))
        if new := (present | others) - known:
            self.db.execute(
                _ENROLLED.delete().where(_ENROLLED.c.id.in_(new))
            )  # another's, just now
            self.db.execute(insert(_ENROLLED), [{"id": student} for student in new])
        self.db.commit()
        self.removed: set[str] = (known | others) - present

    def check(self) -> None:
        """Raises CourseError for damage that a query would pass over as a missing row."""
        if self.engine.name == "sqlite" and self.db.scalar(text("PRAGMA quick_check(1)")) != "ok":
            raise CourseError(f"The gradebook cannot be used. {_DAMAGED}")

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self.db.close()  # drops what the caller did not commit
                self._remember_students(set())
        except DBAPIError as late_error:
            error = late_error
        finally:
            self.close()
        if isinstance(error, DBAPIError | api.InvalidEntry):
            raise _explained(error) from None


def _prepare(url: str | URL) -> list[str]:
    """Add our tables, and give the names of those that were there."""
    engine = create_engine(url)
    try:
        with engine.begin() as database:
            if not (tables := inspect(database).get_table_names()):
                # nbgrader would run `alembic`, which takes seconds and may not be on PATH.
                from alembic.runtime.migration import MigrationContext
                from alembic.script import ScriptDirectory

                scripts = ScriptDirectory(dbutil.ALEMBIC_DIR)
                MigrationContext.configure(database).stamp(scripts, "head")
            for table in _OURS.sorted_tables:
                if table.name not in tables:
                    database.execute(CreateTable(table, if_not_exists=True))
    finally:
        engine.dispose()
    return tables


def _explained(error: Exception) -> CourseError:
    cause = error.__context__ if isinstance(error, api.InvalidEntry) else error
    cause = cause.orig if isinstance(cause, DBAPIError) else error
    code = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
    return CourseError(f"The gradebook cannot be used: {cause}. {_ADVICE.get(code, '')}".strip())
