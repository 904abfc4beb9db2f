import zipfile

import openpyxl
import pytest

from floatgrade.lms.sheet import read_sheet
from tests.lms.office import CANVAS, MOODLE, WORKSHEET, table


def workbook(path, text):
    """As Excel holds a table that it has opened: numbers are numbers, whatever they show."""
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes on the course"
    sheet = book.create_sheet("Grades")
    for line, row in enumerate(table(text), start=3):
        for column, value in enumerate(row, start=1):
            cell = sheet.cell(line, column, value or None)
            if value.replace(".", "").isdecimal():
                cell.value = float(value)
                cell.number_format = "0" * len(value) if value.startswith("00") else "General"
    book.save(path)
    return path


@pytest.mark.parametrize("text", [CANVAS, MOODLE, WORKSHEET], ids=["canvas", "moodle", "worksheet"])
def test_a_workbook_lists_the_same_people_as_its_text(tmp_path, text):
    (plain := tmp_path / "list.csv").write_text(text, encoding="utf-8")
    sheets = read_sheet(plain), read_sheet(workbook(tmp_path / "list.XLSX", text))
    assert sheets[0].kind is sheets[1].kind
    assert [p for _, p in sheets[0].people] == [p for _, p in sheets[1].people]


def test_an_lms_gets_text_back(graded, tmp_path):
    graded.run("export", "--into", workbook(tmp_path / "grades.xlsx", CANVAS))
    rows = table((tmp_path / "grades-filled.csv").read_text())
    assert rows[2] == ["Answer, Right", "4001", "00101", "right", "A", "8"]


def test_the_instructors_own_workbook_keeps_its_formulas_and_sheets(graded, tmp_path):
    text = "id,Softmax /10,Double\nright,,=2*B4\nabsent,1.125,=2*B5\n"
    graded.run("export", "--into", workbook(tmp_path / "mine.xlsx", text))
    book = openpyxl.load_workbook(tmp_path / "mine-filled.xlsx")
    assert [*book["Grades"].values][3:] == [("right", 8, "=2*B4"), ("absent", 1.125, "=2*B5")]
    assert book["Sheet"]["A1"].value == "Notes on the course"


def test_the_plain_table_as_a_workbook(graded, tmp_path):
    graded.enrol("id,first_name,last_name\nright,=1+1,Answer\n")
    graded.run("export", "--assignment", "softmax", "--out", tmp_path / "all.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "all.xlsx").active
    assert ("00101", 16) in [row[4:6] for row in sheet.values]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_a_workbook_that_cannot_be_used_says_why(office, tmp_path):
    path = workbook(tmp_path / "list.xlsx", CANVAS)
    cut = office.file(path.read_bytes()[:-200], "cut.xlsx")
    assert "Save it as CSV" in office.run("import", cut, status=1).err
    other = office.zip({"notes.txt": b""}, "other.xlsx")
    assert "not a workbook" in office.run("import", other, status=1).err
    book = openpyxl.Workbook()
    book.active["XFD1"] = "far"
    for _ in range(400):
        book.active.append(["right"])
    book.save(wide := tmp_path / "wide.xlsx")
    assert "5,000,000 cells" in office.run("import", wide, status=1).err
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/media/image1.png", bytes(110_000_000))
    assert "more than 100 MB" in office.run("import", path, status=1).err
