import codecs
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from floatgrade.course.people import Person
from floatgrade.course.roster import identifiers, load_roster
from floatgrade.errors import CourseError
from floatgrade.lms.people import new_id
from floatgrade.lms.sheet import read_sheet
from floatgrade.lms.table import Table
from tests.lms.office import CANVAS, MOODLE, WORKSHEET, table


def people(tmp_path, content):
    path = tmp_path / "list.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [person for _, person in read_sheet(path).people]


def separated(text, separator):
    return "".join(separator.join(row) + "\n" for row in table(text))


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: separated(text, "\t").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "semicolons": lambda text: separated(text, ";").replace(".00", ",00"),
    "sep line": lambda text: "sep=;\n" + separated(text, ";"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,,\n\n"),
    "title": lambda text: "Floats, spring term\n\n" + text,
    "capitals": lambda text: text.split("\n")[0].upper() + text[text.index("\n") :],
    "padded": lambda text: separated(text, " ; "),
}


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("text", [CANVAS, MOODLE, WORKSHEET], ids=["canvas", "moodle", "worksheet"])
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, text, save):
    clean = people(tmp_path, text)
    assert (clean[2].first, clean[2].last) == ("Écrite", "Réponse")
    assert people(tmp_path, SAVED[save](text)) == clean


@pytest.mark.parametrize(
    "header",
    [
        "Vorname;Nachname;ID-Nummer;Institution;Abteilung;E-Mail-Adresse;Aufgabe: X (Punkte)",
        "Prénom;Nom;Numéro d'identification;Institution;Département;Adresse de courriel;X (Brut)",
        "Nombre;Apellido(s);Número de ID;Institución;Departamento;Dirección de correo;X (Real)",
        "Etunimi;Sukunimi;Tunnistenumero;Laitos;Osasto;Sähköpostiosoite;Tehtävä: X (Pisteet)",
        "Имя;Фамилия;Индивидуальный номер;Учреждение;Отдел;Почта;Задание: X (Значение)",
    ],
)
def test_moodle_gradebook_in_other_languages(tmp_path, header):
    found = people(tmp_path, f"{header}\nRight;Answer;007;;;right@example.edu;-\n")
    assert found == [Person("Right", "Answer", number="007", email="right@example.edu")]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("right\nblank\n", ["right", "blank"]),
        ("007\n7\n", ["007", "7"]),
        ("right", ["right"]),
        ("Username\nright\nblank\n", ["right", "blank"]),
        ("Class list for spring\n\nright\n# dropped: none\nblank\n", ["right", "blank"]),
        ("Right@Example.edu\nblank\n", ["right", "blank"]),
        ("E-mail\nright@example.edu\nright@example.org\n", ["right", "right@example.org"]),
        ("Right Answer <right@example.edu>\nBlank <blank@example.edu>\n", ["right", "blank"]),
        ("email,last_name,id\nr@example.edu,Answer,right\n", ["right"]),
        ("FP101\nright@example.edu\nblank@example.edu\n", ["right", "blank"]),
        ("Roster\nright\nblank\n", ["right", "blank"]),
        ("Matr\n007\n008\n", ["007", "008"]),
        ("right,student\nblank,student\n", ["right", "blank"]),
        ("id,name\nright,Right Answer\nTotal: 1 student\n", ["right"]),
        ("id,name,quiz\nright,Right Answer,4\nTotal,,4\n", ["right"]),
        ("student\nright\nblank\n", ["right", "blank"]),
        ("Right Answer,007\nBlank Page,008\n", ["007", "008"]),
        ("Right\tAnswer\tright\nBlank\tPage\tblank\n", ["right", "blank"]),
        ('id,name\n="007",Right Answer\n\'008,Blank Page\n', ["007", "008"]),
        ("LastName,FirstName,ID,SIS Login ID,Section\nAnswer,Right,4001,right,A\n", ["right"]),
    ],
)
def test_plain_lists(tmp_path, text, ids):
    taken = set()
    assert [new_id(person, taken) for person in people(tmp_path, text)] == ids


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "lists no students"),
        ("id,name\n", "lists no students"),
        ("First name,Surname\nRight,Answer\n", "no column of students' ids"),
        ('id,name\nright,"Answer, Right\nblank,Page\n', "line 2: a quotation mark"),
        ("name,id\nAnswer, Right,right\n", "line 2: there are more cells"),
        ("1,007\n2,008\n", "column 1 or 2"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"\x00\x01\x02\x03", "not text"),
    ],
)
def test_an_unusable_file_names_its_cause(tmp_path, content, cause):
    with pytest.raises(CourseError, match=cause):
        people(tmp_path, content)


@settings(max_examples=200)
@given(st.text('aé1,;\t"\r\n '), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_any_table_that_is_read_is_written_back_unchanged(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content := f"id\n{text}".encode(encoding))
    try:
        written = Table.read(path).content()
    except CourseError:
        assert '"' in text
    else:
        assert written == content


def test_importing_twice_changes_nothing(office):
    assert "7 added" in office.enrol(CANVAS).out
    assert office.students()["written"] == ("Écrite", "Réponse", None)
    before = office.snapshot()
    assert "0 added, 0 updated, 7 unchanged" in office.enrol(CANVAS).out
    assert office.snapshot() == before


def test_files_about_the_same_people_add_up(office):
    office.enrol("RIGHT\nunshifted\nwritten\n")
    for text in (MOODLE, WORKSHEET, MOODLE.replace("00101", "101")):
        assert "0 added" in office.enrol(text).out
    assert office.students()["RIGHT"] == ("Right", "Answer", "right@example.edu")
    assert "00101" in office.run("export").out


def test_a_shared_id_refuses_the_whole_roster(office):
    said = office.enrol("id,name\nblank,Blank Page\nright,Right One\nright,Right Two\n", status=1)
    assert "lines 3 and 4" in said.err
    assert office.students() == {}


def test_repeated_rows_are_one_student_and_a_shared_address_is_not(office):
    text = "id,name,email\nright,Right Answer,x@example.edu\nblank,Blank Page,x@example.edu\n"
    assert "2 added" in office.enrol(text + "right,Right Answer,x@example.edu\n").out
    assert "2 unchanged" in office.enrol(text).out


def test_ids_are_safe_as_folder_names(office):
    office.enrol("id,name\n../right,A\nright,B\n/etc/x,C\n-rf,D\n*,E\n..,F\n=1+1,G\n")
    students = office.students()
    assert students.keys() == {"a", "right", "etc_x", "rf", "1_1"}
    assert students["right"][1] == "B"


def test_a_student_is_known_by_every_id_on_the_roster(office):
    office.enrol(CANVAS)
    office.enrol("login,email\nright,Right.Answer@Example.edu\n")
    known = {"right", "4001", "00101", "101", "right.answer", "right.answer@example.edu"}
    assert identifiers(load_roster(office.course), "right") == known
    assert identifiers({}, "Réponse") == {"réponse", "reponse"}


@pytest.mark.parametrize("roster", [CANVAS, None], ids=["roster", "zip alone"])
def test_a_removed_student_comes_back_only_when_asked_for(office, roster):
    files = {"answerright_4001_501_softmax.ipynb": b"work", "x_4002_502_softmax.ipynb": b"other"}
    if roster:
        office.enrol(roster)
    office.receive(files)
    [student] = [each for each in office.students() if "right" in each]
    with office.gradebook() as book:
        book.remove_student(student)
    assert f"{student} was removed" in office.receive(files).out
    office.enrol("login,name,Canvas ID\nright,Another Person,8888\n")
    assert f"{student} was removed" in office.enrol(CANVAS).out
    assert student not in office.students()
    assert student not in [row[0] for row in table(office.run("export").out)]
    assert "1 added" in office.run("import", office.file(CANVAS), "--restore").out
    assert office.students()[student][:2] == ("Right", "Answer")
