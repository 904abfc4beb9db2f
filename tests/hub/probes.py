"""What a student can reach on the test's hub, from a terminal."""

from pathlib import Path

import psutil


def plant_a_read_of(source, server):
    """The second student adds a cell that reads the source, and hands in from a terminal."""
    script = (
        "import nbformat as n; path = 'softmax/softmax.ipynb'; book = n.read(path, 4); "
        f"book.cells.append(n.v4.new_code_cell({f'open({str(source)!r}).read()'!r})); "
        "n.write(book, path)"
    )
    tools = server.hub / "environment/bin"
    for command in ((tools / "python", "-c", script), (tools / "nbgrader", "submit", "softmax")):
        done = server.run_as("unshifted", *command)
        assert done.returncode == 0, done.stderr


def check_what_a_student_can_reach(server):
    hub, course = server.hub, server.course.resolve()
    closed = [
        course / "source/softmax/softmax.ipynb",
        course / "gradebook.db",
        hub / "home" / server.logins["right"] / "softmax/softmax.ipynb",
        hub / "exchange/course/inbound",
        hub / "exchange/course/feedback",
        hub / "passwords.csv",
        hub / "local_config.py",
        hub / "state/jupyterhub_cookie_secret",
        hub / "instructor/lib/floatgrade",
        server.site / "floatgrade",
        server.clone / "autograder",
    ]
    for path in closed:
        assert path.exists()
        assert server.run_as("unshifted", "test", "-r", path).returncode == 1, path
    imported = server.run_as("unshifted", hub / "environment/bin/python", "-c", "import floatgrade")
    assert "No module named 'floatgrade'" in imported.stderr
    assert not any((hub / "environment").rglob("floatgrade*"))
    assert (hub / "exchange").stat().st_mode & 0o7777 == 0o1777
    pages = list((hub / "home" / server.logins["unshifted"]).rglob("softmax.html"))
    assert len(pages) == 1


def check_what_runs(server):
    family = psutil.Process(server.process.pid).children(recursive=True)
    sockets = [each for process in family for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    ids = {
        process.username(): process.environ().get("FLOATBOOK_STUDENT_ID")
        for process in family
        if "ipykernel_launcher" in process.cmdline()
    }
    assert ids == {server.logins[r]: server.logins[r].upper() for r in ("right", "unshifted")}
    kernels = list(Path(server.hub, "home").glob("*/.local/share/jupyter/runtime/kernel-*.json"))
    assert kernels
    assert all("curve_secretkey" in path.read_text() for path in kernels)
