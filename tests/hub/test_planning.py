"""What `floatgrade hub` decides. Nothing here changes the system."""

import json
import os
import pwd
import shutil
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from floatgrade.cli import main
from floatgrade.course.logins import login_name
from floatgrade.errors import CourseError
from floatgrade.hub import access, accounts, software
from floatgrade.hub.files import local_config_step
from floatgrade.hub.layout import Layout, Settings
from floatgrade.hub.origin import Origin, holders_of_solutions
from floatgrade.hub.plan import find_hub, make_plan
from tests.grading.classroom import run
from tests.stored import STORED


@pytest.mark.parametrize(
    ("student", "login"),
    [
        ("Right.Answer", "right.answer"),
        ("00123", "s00123"),
        ("Naïve@example.org", "naive_example.org"),
        ("--help", "s--help"),
        ("../up:0\n", "s.._up_0_"),
        ("x" * 40, "x" * 32),
    ],
)
def test_logins(student, login):
    assert login_name(student) == login


def test_the_roll_takes_over_no_account(tmp_path, monkeypatch):
    hub = Layout(tmp_path)
    homes = {"returning": hub.homes / "returning", "local": "/home/local", "named": "/home/named"}
    known = {
        name: pwd.struct_passwd((name, "x", 1500, 1500, "", str(home), ""))
        for name, home in homes.items()
    }
    real = accounts.find_account
    monkeypatch.setattr(accounts, "find_account", lambda name: known.get(name) or real(name))
    (hub.homes / "dropped").mkdir(parents=True)
    roster = ["new_student", "Root", "nobody", "tty", "Twin", "twin", "teacher", *homes]
    roll = accounts.call_roll(hub, roster, "teacher", existing=["named", "root"])
    assert set(roll.students) == {"new_student", "returning", "named"}
    assert "dropped" in roll.former
    causes = {
        "Root": "system's own",
        "nobody": "system's own",
        "tty": "groups",
        "Twin": "share",
        "twin": "share",
        "teacher": "instructor",
        "local": "--existing local",
    }
    assert roll.refused.keys() == causes.keys()
    assert all(cause in roll.refused[student] for student, cause in causes.items())
    with pytest.raises(CourseError, match="another --instructor"):
        accounts.check_instructor(hub, "root")


def test_a_folder_with_other_files_or_another_course_is_refused(room, tmp_path):
    (hub := tmp_path / "hub").mkdir()
    (hub / "thesis.tex").touch()
    with pytest.raises(CourseError, match="holds other files"):
        find_hub(room.course, hub)
    for name in ("state", "exchange"):
        (hub / name).mkdir()
    (hub / "hub.json").write_text(json.dumps({"version": 1, "course": str(tmp_path)}))
    with pytest.raises(CourseError, match="is the hub of"):
        find_hub(room.course, hub)


def test_the_first_releases_settings_are_kept(room, tmp_path):
    for name in ("state", "exchange"):
        (tmp_path / "hub" / name).mkdir(parents=True)
    shutil.copy(STORED / "hub.json", tmp_path / "hub")
    _, settings = find_hub(room.course, tmp_path / "hub")
    stored = json.loads((STORED / "hub.json").read_text())
    assert {name: getattr(settings, name) for name in stored} == stored


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"certificate": __file__}, "both --certificate and --key"),
        ({"certificate": __file__, "key": __file__}, "not a certificate"),
        ({"instructor": "The Teacher"}, "Try --instructor the_teacher"),
        ({"instructor": "new_teacher"}, "Students cannot open"),
    ],
)
def test_bad_options_are_refused(room, tmp_path, monkeypatch, options, message):
    monkeypatch.setattr(software, "check_programs", lambda: None)
    with pytest.raises(CourseError, match=message):
        make_plan(room.course, Layout(tmp_path / "hub"), Settings(**options))


def test_local_settings_are_closed_to_students_and_kept(tmp_path):
    hub = Layout(tmp_path)
    hub.local_config.write_text("secret = 1")
    hub.local_config.chmod(0o644)
    (step,) = local_config_step(hub)
    step.apply()
    assert hub.local_config.stat().st_mode & 0o777 == 0o600
    assert hub.local_config.read_text() == "secret = 1"
    assert not list(local_config_step(hub))


def test_it_names_what_the_system_lacks(monkeypatch, capsys):
    monkeypatch.setattr(shutil, "which", lambda program: program != "npm")
    with pytest.raises(CourseError, match="apt install npm"):
        software.check_programs()
    monkeypatch.setattr(software, "_PROBE", "raise SystemExit(1)")
    with pytest.raises(CourseError, match="apt install python3"):
        software.shared_python()
    monkeypatch.setattr(os, "geteuid", lambda: 1500)
    assert main(["hub", "--dry-run"]) == 1
    assert "needs root" in capsys.readouterr().err


def test_a_course_is_never_moved_onto_another_nor_a_home_given_away(tmp_path):
    hub = Layout(tmp_path / "hub")
    (hub.homes / "new_teacher/course").mkdir(parents=True)
    with pytest.raises(CourseError, match="is taken"):
        access.place_for_course(hub, tmp_path / "course", "new_teacher", [])
    with pytest.raises(CourseError, match="a folder of their own"):
        access.place_for_course(hub, Path(pwd.getpwuid(0).pw_dir), "new_teacher", [])


@pytest.mark.parametrize("url", ["https://example.org/floatbook.git", "file:///gone/it.whl"])
def test_an_installed_package_is_packed_again_with_no_source(tmp_path, monkeypatch, url):
    site = tmp_path / "site"
    files = {
        "floatgrade/__init__.py": "CAME_ALONG = True",
        "floatgrade/__pycache__/stale.pyc": "",
        "floatgrade-9.dist-info/METADATA": "Metadata-Version: 2.1\nName: floatgrade\nVersion: 9\n",
        "floatgrade-9.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "floatgrade-9.dist-info/direct_url.json": json.dumps({"url": url}),
    }
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)
    installed = metadata.Distribution.at(site / "floatgrade-9.dist-info")
    monkeypatch.setattr(metadata, "distribution", lambda name: installed)
    assert holders_of_solutions() == [site / "floatgrade"]
    requirement = Origin("floatgrade").requirement(tmp_path)
    options = ("--offline", "--no-cache", "--python", sys.executable, "--target", tmp_path / "copy")
    run(software.uv.find_uv_bin(), "pip", "install", *options, requirement)
    assert (tmp_path / "copy/floatgrade/__init__.py").read_text() == "CAME_ALONG = True"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not any(name.endswith(".pyc") for name in wheel.namelist())


def test_an_editable_install_comes_from_its_checkout(tmp_path, pytestconfig):
    checkout = pytestconfig.rootpath.resolve()
    assert Origin("floatbook").requirement(tmp_path) == f"floatbook @ {checkout.as_uri()}"
    assert holders_of_solutions() == [checkout]
