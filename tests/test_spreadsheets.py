"""Workbooks, rows of totals, and names as other programs store them."""

import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

import nashfleet as nf

ROBOTS = [["name", "x", "y"], ["ann", 0, 0], [7, 1.234, 2]]
TASKS = [["Jobs for today"], [], [None, "Value", "Name", "Y", "X"], [None, 1200, "fire", 3, 4.5]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("plan.xlsx")
    return "plan.xlsx"


def read(**keys):
    game = nf.Assignment(**keys)
    instance = game.instances(0, range(1))
    return game.robot_names, game.task_names, instance.success.tolist(), instance.values.tolist()


def test_a_workbook_gives_what_clean_files_do(write):
    robots = write("r.csv", "name,x,y\nann,0,0\n7,1.234,2\n")
    clean = read(robots=robots, tasks=write("t.csv", "name,value,x,y\nfire,1200,4.5,3\n"))
    assert read(robots=robots, tasks=workbook(Any=TASKS)) == clean
    assert read(robots=workbook(Tasks=TASKS, Robots=ROBOTS), tasks="plan.xlsx") == clean
    with pytest.raises(nf.InputError, match="'A', 'B' could all be the table; name the one meant"):
        read(robots=robots, tasks=workbook(A=TASKS, B=TASKS))


def test_bad_workbooks(write):
    whole = Path(workbook(A=TASKS)).read_bytes()
    with pytest.raises(nf.InputError, match=r"expected a whole \.xlsx"):
        nf.inspect(write("cut.xlsx", whole[:-40]))
    book = openpyxl.Workbook()
    book.active["A1"] = "name"
    book.active["XFD1048576"] = 1
    book.save("far.xlsx")
    with pytest.raises(nf.InputError, match="past the limit of 5,000,000 cells"):
        nf.inspect("far.xlsx")
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**28 + 1))
    with pytest.raises(nf.InputError, match="unpacks past the limit"):
        nf.inspect("bomb.xlsx")


def test_a_formula_gives_its_saved_result_and_is_never_taken_for_an_empty_cell(write):
    rows = [["name", "value", "x", "y", "cost"], ["a", 3, 0, 0, 1], ["b", 4, 1, 1, "=B3/2"]]
    with pytest.raises(nf.InputError, match=r"line 3, column 'cost': expected .* found '=B3/2'"):
        read(robots=2, tasks=workbook(Any=rows))
    rows[2][1], rows[2][4] = "=B2+1", '=""'
    with (
        zipfile.ZipFile(workbook(Any=rows)) as written,
        zipfile.ZipFile("worked.xlsx", "w") as worked,
    ):
        for name in written.namelist():
            part = re.sub(rb"(B2\+1</f>)<v ?/>", rb"\1<v>4</v>", written.read(name))
            worked.writestr(name, part.replace(b'r="E3"', b'r="E3" t="str"'))
    assert read(robots=2, tasks="worked.xlsx")[3] == [[3, 4]]


def test_other_workbooks_are_refused_by_name(write):
    with pytest.raises(nf.InputError, match=r"save it as \.xlsx or CSV"):
        read(robots=2, tasks=write("plan.ods", b"PK\3\4\xff"))


def test_a_row_of_totals_is_not_a_task(write):
    text = "name,value,x,y\na,2,0,1\nb,3.5,1,0\nTotal,{},1.5,\n"
    assert read(robots=2, tasks=write("t.csv", text.format(5.5)))[1] == ("a", "b")
    with pytest.raises(nf.InputError, match="line 4: 'Total' looks like a row of totals"):
        read(robots=2, tasks=write("t.csv", text.format(9)))


def test_names_match_however_their_accents_are_stored(write):
    tasks = write("t.csv", "name,value\ncafe\u0301,2\n")
    success = write("s.csv", "robot,caf\u00e9\n\U0001f469\u200d\U0001f692,0.5\n")
    assert read(success=success, tasks=tasks)[1:3] == (("caf\u00e9",), [[[0.5]]])
