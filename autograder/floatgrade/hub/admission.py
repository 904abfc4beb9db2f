"""Who is let into the hub, and for how long.

This file is copied to the hub's folder and runs inside JupyterHub, whose environment has no
floatgrade. It extends whichever authenticator the hub is configured with.
"""

import asyncio
import contextlib
import sqlite3
import unicodedata
from pathlib import Path
from typing import Any

from jupyterhub.app import JupyterHub
from jupyterhub.auth import PAMAuthenticator
from jupyterhub.handlers.login import LogoutHandler
from jupyterhub.utils import maybe_future, new_token
from tornado.ioloop import PeriodicCallback

_ROLL_CALL_SECONDS = 5


class Roster:
    """The students who have a login, and which of them the instructor has since removed."""

    def __init__(self, ids: dict[str, str], gradebook: str) -> None:
        self.ids, self.gradebook = ids, gradebook  # roster ids by login; an SQLite file, or ""
        self.removed: set[str] = set()
        self._logins = {_folded(student): login for login, student in ids.items()}

    def login(self, typed: str) -> str:
        """For a roster id or a login, in any letter case."""
        return self._logins.get(_folded(typed), typed.lower())

    def read(self) -> None:
        """A gradebook that is busy or away for a moment changes nothing."""
        if not self.gradebook:
            return
        address = f"{Path(self.gradebook).as_uri()}?mode=ro"
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(address, uri=True, timeout=1)) as database,
        ):
            # An id that was only corrected in its letter case keeps its login.
            enrolled = {_folded(row[0]) for row in database.execute("SELECT id FROM student")}
            self.removed = {login for name, login in self._logins.items() if name not in enrolled}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _end_sessions(user: Any) -> None:
    """Make every cookie of a user worthless, in any browser and in any copy."""
    user.orm_user.cookie_id = new_token()
    # A server's cookie holds a token that was issued to that server as an OAuth client.
    tokens = [token for token in user.api_tokens if token.client_id != "jupyterhub"]
    for grant in (*tokens, *user.oauth_codes):
        user.db.delete(grant)
    user.db.commit()


def with_admission(chosen: Any, roster: Roster) -> type:
    """The authenticator `chosen`, a class or its name, with the roster and a thorough Log Out."""
    base = JupyterHub.class_traits()["authenticator_class"].validate(None, chosen)

    class Admission(base):  # type: ignore[misc, valid-type]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self._shut_out: set[str] = set()
            PeriodicCallback(self._call_roll, _ROLL_CALL_SECONDS * 1000).start()

        async def authenticate(self, handler: Any, data: Any) -> Any:
            if isinstance(self, PAMAuthenticator):  # which is asked before the name is normalised
                data = data | {"username": roster.login(data["username"])}
            return await maybe_future(super().authenticate(handler, data))

        async def check_blocked_users(self, username: str, authentication: Any = None) -> bool:
            await asyncio.to_thread(roster.read)
            passes = await maybe_future(super().check_blocked_users(username, authentication))
            return passes and username not in roster.removed

        async def _call_roll(self) -> None:
            """End the sessions and servers of students who have been removed."""
            await asyncio.to_thread(roster.read)
            hub = self.parent
            self._shut_out &= roster.removed
            for login in roster.removed - self._shut_out:
                if (user := hub.users.get(login)) is not None:
                    _end_sessions(user)
                    for name, spawner in list(user.spawners.items()):
                        if spawner.ready:
                            await hub.proxy.delete_user(user, name)
                            await user.stop(name)
                if user is None or not user.active:  # one that is starting is stopped next time
                    self._shut_out.add(login)

        def get_handlers(self, app: Any) -> list[Any]:
            handlers = super().get_handlers(app)
            stock = next((each[1] for each in handlers if each[0] == "/logout"), LogoutHandler)

            class LogOut(stock):  # type: ignore[misc, valid-type]
                async def default_handle_logout(self) -> None:
                    # JupyterHub only asks this browser to forget the hub's own cookie.
                    if user := self.current_user:
                        _end_sessions(user)
                    await super().default_handle_logout()

            return [("/logout", LogOut), *handlers]

    return Admission
