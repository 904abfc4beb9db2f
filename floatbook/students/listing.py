"""Joins nbgrader's lists of released and submitted work with the deadlines: one card each."""

import json
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from dateutil import parser, tz
from jupyter_server.base.handlers import APIHandler
from nbgrader.exchange.default import Exchange
from tornado import web

from floatbook.students.deadlines import Deadlines, read_deadlines

Entry = dict[str, Any]  # as nbgrader's ExchangeList gives it


class Listing(APIHandler):
    """Answers as nbgrader's handlers do, with `success` and a `value`."""

    @web.authenticated
    def get(self) -> None:
        manager = self.settings["assignment_list_manager"]
        reply = manager.list_assignments()
        if reply["success"]:
            with manager.get_assignment_dir_config() as config:
                exchange = Exchange(config=config)
            home, zone = Path(manager.root_dir), tz.gettz(exchange.timezone) or UTC
            reply["value"] = cards(reply["value"], home, home / exchange.root, zone)
        self.finish(json.dumps(reply))


def cards(entries: list[Entry], home: Path, exchange: Path, zone: tzinfo) -> list[Entry]:
    """What the list shows of each assignment, the earliest deadline first.

    Paths are relative to `home`, the server's root. `zone` is that of nbgrader's time stamps.
    """
    grouped: dict[tuple[str, str], dict[str, Entry]] = {}
    for entry in entries:
        by_status = grouped.setdefault((entry["course_id"], entry["assignment_id"]), {})
        by_status[entry["status"]] = entry
    deadlines = {course: read_deadlines(exchange / course) for course, _ in grouped}
    found = [
        {"course": course, "name": name, **_card(name, by_status, deadlines[course], home, zone)}
        for (course, name), by_status in grouped.items()
    ]
    return sorted(found, key=lambda card: (not card["deadline"], card["deadline"], card["name"]))


def _card(
    name: str, by_status: dict[str, Entry], deadlines: Deadlines, home: Path, zone: tzinfo
) -> Entry:
    due = deadlines["due"].get(name, "")
    deadline = (deadlines["extended"] or {}).get(name, due)

    def seconds_late(time: datetime) -> float | None:
        return (time - datetime.fromisoformat(deadline)).total_seconds() if deadline else None

    fetched = by_status.get("fetched", {})
    notebooks = [notebook["path"] for notebook in fetched.get("notebooks", [])]
    attempts = by_status.get("submitted", {}).get("submissions", [])
    times = [
        parser.parse(each["timestamp"], ignoretz=True).replace(tzinfo=zone) for each in attempts
    ]
    return {
        "canFetch": "released" in by_status,
        "folder": fetched.get("path"),
        "notebooks": notebooks,
        "due": due,
        "deadline": deadline,
        "knowsExtensions": deadlines["extended"] is not None,
        "latePolicy": deadlines["late_policy"],
        "secondsLate": seconds_late(datetime.now(UTC)),  # by the server's clock, which decides
        "attempts": [{"time": t.isoformat(), "secondsLate": seconds_late(t)} for t in times],
        "changed": bool(attempts) and _has_changed([home / n for n in notebooks], attempts[-1]),
        "feedback": _feedback(attempts, home),
    }


def _has_changed(notebooks: list[Path], attempt: Entry) -> bool:
    """Whether a cell was edited since `attempt`. Running one again is no change."""

    def sources(path: Path) -> list[str] | None:
        try:
            return ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    handed_in = Path(attempt.get("path", ""))
    return handed_in.is_absolute() and any(
        sources(path) != sources(handed_in / path.name) for path in notebooks
    )


def _feedback(attempts: list[Entry], home: Path) -> Entry | None:
    """The pages that the instructor has out now, or else the last that were fetched."""
    for kind in ("has_exchange_feedback", "has_local_feedback"):
        for attempt in reversed(attempts):
            if not attempt.get(kind):
                continue
            folder = attempt.get("local_feedback_path")
            # A stray notebook in the folder gets a copy of another's page.
            paths = sorted((home / folder).glob("*.html")) if folder else []
            pages = {path.read_bytes(): f"{folder}/{path.name}" for path in paths}
            is_new = not folder or attempt.get("feedback_updated", False)
            return {
                "isNew": is_new,
                "isOfLast": attempt is attempts[-1],
                "pages": list(pages.values()),
            }
    return None
