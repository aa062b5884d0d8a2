import csv
import io
import json
import subprocess
import sys
import zipfile
from contextlib import nullcontext, suppress

import pytest
import xlsxwriter
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from service.cli import main
from service.people.roster.reading import RosterFile
from service.people.roster.spreadsheets import DELIMITERS, MAX_FILE_BYTES, MAX_ROWS
from service.platform.errors import InvalidError
from tests.guards.forms import forms_in

PEOPLE = [("张三", "zs@example.edu", "002301", "计科1班"), ("欧阳娜娜", "oy@example.edu", "002302", "计科2班")]
CLEAN = "姓名,邮箱,学号,班级\n" + "".join(",".join(person) + "\n" for person in PEOPLE)


def read(data, **choices):
    return RosterFile(data.encode() if isinstance(data, str) else data, choices).read().people


def refusal(data):
    with pytest.raises(InvalidError) as caught:
        read(data)
    return caught.value.message


def workbook(**sheets):
    """Written by another library than the one that reads it. A cell is a value, or a value and a number format."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if name == "hidden":
                sheet.hide()
            for line, row in enumerate(rows):
                for column, cell in enumerate(row):
                    value, shown = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(line, column, value, book.add_format({"num_format": shown}))
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_every_encoding_and_delimiter_reads_alike(encoding, delimiter):
    assert read(CLEAN.replace(",", delimiter).replace("\n", "\r\n").encode(encoding)) == PEOPLE


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r"),
        "2026 秋季学期 学生名单\n课程：深度学习,教师：李老师\n,,,\n" + CLEAN,
        "Name:,Dr Li\n\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,,\n"),
        "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        CLEAN.replace(",", " , "),
        CLEAN.replace("张三", "张\u3000三").replace("002301", "００２３０１").replace("zs@", "ZS＠"),
        CLEAN.replace("002301", '="002301"').replace("002302", "'002302"),
        CLEAN.replace("zs@example.edu", "mailto:zs@example.edu").replace("oy@example.edu", "娜娜 <oy@example.edu>"),
        CLEAN.replace("姓名,邮箱,学号,班级", "姓\u3000名,Ｅ－ｍａｉｌ,*学号（必填）,教学班"),
        CLEAN.replace("姓名,邮箱,学号,班级", "姓名 Name,电子邮件/Email,学号(Student ID),Class"),
        CLEAN.replace("姓名,邮箱,学号,班级", " full_name ,E-mail Address,Student No.,SECTION"),
        CLEAN.replace("欧阳", "姓名,邮箱,学号,班级\n计科2班\n欧阳"),
        CLEAN + CLEAN,
        CLEAN + "合计,,2,\n制表人：王老师\n",
        CLEAN + "共 2 人\n",
        CLEAN + "Total,2\nExported 2026-09-01 10:00\n",
        CLEAN + "\nOffice of the Registrar\n",
        CLEAN + "任课教师签名：,,日期：,\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(text):
    assert read(text) == PEOPLE


def test_what_is_left_out_is_said():
    notes = RosterFile((CLEAN + CLEAN.splitlines()[1] + "\n合计,2\n").encode(), {}).read().notes
    assert notes == [
        "Line 4: Left out, as it is the same person as on line 2.",
        "Line 5: Left out, as it holds no person: “合计 2”",
    ]


def test_people_who_resemble_remarks_or_lack_cells_are_kept():
    text = "Name,ID,Email\nSum Yi,20230001,\nCount Basie,7,cb@example.edu\nNan,8,N/A\nLi Lei,,\n,9,\n张班,10,\n"
    assert [person[:3] for person in read(text)] == [
        ("Sum Yi", None, "20230001"),
        ("Count Basie", "cb@example.edu", "7"),
        ("Nan", None, "8"),
        ("Li Lei", None, None),
        (None, None, "9"),
        ("张班", None, "10"),
    ]


@pytest.mark.parametrize("header", ["Name,ID,Email,Section", "ID,Name,Email,Section", "No.,ID,Name,Section", "Name"])
def test_a_row_is_judged_by_its_cells_and_not_by_its_first_word(header):
    names = ["Sum Yi Wong", "Count Basie", "Page Turner", "Note Chaiyo", "Mean Sokha", "Male Tui", "共青", "张人杰"]
    footers = [
        "学生人数：2,男：1,女：1",
        "学生人数,2",
        "學生人數,2,男,1",
        "男生1人,女生1人",
        "男,1",
        "合计,,2",
        "任课教师：王老师,日期：2026-09-01",
        "第 1 页,共 1 页",
        "Total enrolled,2",
        "Number of students,2",
        "Male: 1,Female: 1",
        "Enrolled: 2,Waiting: 0",
        "Page 1 of 1,2026-09-01",
        "Count,2",
    ]
    for first_id in ("0042", "42", "20230042"):
        cells = [{"Name": name, "ID": f"{first_id}{n}", "No.": str(n), "Section": "A"} for n, name in enumerate(names)]
        rows = [",".join(each.get(column, "") for column in header.split(",")) for each in cells]
        assert [person.name for person in read("\n".join([header, *rows, *footers]))] == names


GERMAN = "Teilnehmerliste\nNachname;Vorname;Matrikelnummer;Übung\nMüller;Jörg;0042;Mo\nGroß;Käthe;0043;Di\n"
GERMAN_PEOPLE = [("Jörg Müller", None, "0042", None), ("Käthe Groß", None, "0043", None)]
BY_HEADING = {"last_name": "Nachname", "first_name": "vorname", "student_id": "Matrikelnummer"}


def test_columns_are_assigned_by_heading_or_by_number():
    assert "choose which columns" in refusal(GERMAN)
    assert read(GERMAN, **BY_HEADING) == read(GERMAN, last_name="1", first_name="2", student_id="3") == GERMAN_PEOPLE
    assert read(GERMAN.replace("Nachname", "Name"), first_name="Vorname", student_id="3") == GERMAN_PEOPLE
    rows = [line.split(";") for line in GERMAN.splitlines()]
    assert read(workbook(notes=[["Hinweise"]], list=rows), **BY_HEADING) == GERMAN_PEOPLE
    assert read("Name,ID,Nr\nAnn,1,77\n", student_id="-") == [("Ann", None, None, None)]
    with pytest.raises(InvalidError, match="The columns are: Nachname, Vorname"):
        read(GERMAN, **BY_HEADING, email="Post")


def test_the_command_takes_columns_and_an_encoding():
    options = ["--last-name", "Nachname", "--first-name", "Vorname", "--student-id", "3", "--encoding", "macintosh"]
    done = CliRunner().invoke(main, ["roster", "check", "-", "--json", *options], GERMAN.encode("mac_roman"))
    assert [tuple(json.loads(line).values()) for line in done.stdout.splitlines()] == GERMAN_PEOPLE
    assert "Encoding: macintosh" in done.stderr
    assert "Columns not read: 'Übung'" in done.stderr


@pytest.mark.sqlite
def test_the_api_says_how_it_read_the_file_and_takes_other_choices(office):
    preview = office.api("POST", "/roster/preview", data=GERMAN.encode("cp1252"), query_string=BY_HEADING)
    assert [tuple(row.values()) for row in preview["add"]] == GERMAN_PEOPLE
    assert preview["layout"].items() >= {"encoding": "windows-1252", "unread": ["Übung"]}.items()
    for choice in ("encoding=utf-8", "encoding=rot13"):
        assert office.api("POST", f"/roster/preview?{choice}", status=422, data=b"Name\nJ\xf6rg")["field"] == "encoding"


@pytest.mark.sqlite
def test_the_page_reads_the_file_again_without_another_upload(office, school):
    pages, path = school.instructor.pages, f"{office.base}/roster"
    refused = pages.post(path, {"file": (io.BytesIO(GERMAN.encode("mac_roman")), "liste.csv")}, 422)
    assert '<option value="3">Matrikelnummer' in refused.text
    choices = {"last_name": "1", "first_name": "2", "student_id": "3", "encoding": "macintosh"}
    preview = pages.client.post(path, data=forms_in(refused)[-1].edited(**choices))
    assert "Read as macintosh" in preview.text
    importing = forms_in(preview)[-1]
    pages.client.post(importing.action, data=importing.fields)
    assert [each["name"] for each in office.students()] == ["Jörg Müller", "Käthe Groß"]


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (123)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"King, Martin, Jr.",101,0042,MLK@example.edu,Section 1,9.50
"张, 三",102,0043,zsan,Section 2,EX
"Visitor, Val",103,,val,Section 2,
"Student, Test",199,,5f1c0a7e9b3d4c6a8e2f1b0d9c7a5e3f1b2d4c6e,Section 1,
"""


def test_canvas():
    assert read(CANVAS) == [
        ("Martin King, Jr.", "mlk@example.edu", "0042", "Section 1"),
        ("张三", None, "0043", "Section 2"),
        ("Val Visitor", None, None, "Section 2"),
    ]
    assert read('Student,ID,SIS Login ID,Section\n"Lee, Ann",101,ann,A\n') == [("Ann Lee", None, None, "A")]


@pytest.mark.parametrize(
    "header",
    ['\ufeff"First name","Last name","Email address",Groups', "名,姓,电子邮件地址,小组", "Name,Surname,Mail,Group"],
)
def test_split_names_are_joined_in_their_own_order(header):
    assert read(f'{header}\nAda,Lovelace,ada@example.edu,"A, B"\n娜娜,欧阳,oy@example.edu,\n') == [
        ("Ada Lovelace", "ada@example.edu", None, "A, B"),
        ("欧阳娜娜", "oy@example.edu", None, None),
    ]


def test_an_own_id_column_beats_a_row_number():
    assert read("ID,Name,Student ID\n1,Ann,0077\n") == [("Ann", None, "0077", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,ID\nAnn,1\nBob,2.02E+11\n", "Line 3: A spreadsheet has rounded the student ID to 2.02E+11"),
        ("Name;ID\nBob;2,02301E+11\n", "Line 2: A spreadsheet has rounded"),
        ("Name,ID\nAnn,1\n\nBob,1\n", "Line 4: “1” is also on line 2"),
        ("Name,Email\nAnn,a@x.edu\nBob,A@x.edu\n", "Line 3: “a@x.edu” is also on line 2"),
        ("姓名\n张伟\n张伟\n", "Line 3: “张伟” is also on line 2"),
        ("Name,Email\nAnn,ann at x.edu\n", "Line 2: “ann at x.edu” is not an email"),
        ("Name,ID\nLee, Ann,1\n", "Line 2: There are more cells"),
        ('Name,ID,Note\nAnn,1,"open\nBob,2,\n', "Line 2: A quotation mark"),
        (f"Name,ID\n{'A' * 201},1\n", "Line 2: A cell is longer"),
        ("Ann,1\nBob,2\n", "No header"),
        ("", "No header"),
        ("Name,ID\n", "nobody under the header"),
        (b"%PDF-1.7\n\x00\x01", "not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a readable xlsx"),
        (workbook(a=[["Name"], ["Ann"]])[:-200], "not a readable xlsx"),
        (workbook(a=[["Name", "ID"], ["Ann", 110101200001011234]]), "Line 2: A spreadsheet has rounded"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_doubtful_file_is_refused_with_the_cause(text, cause):
    assert cause in refusal(text)


def test_numeric_cells_read_as_they_are_shown():
    rows = [
        ["名单"],
        [],
        [None, "学号", "姓名", "班级"],
        [None, (2301, "000000"), "张三", 1],
        [None, 202301010002.0, "李四", 2],
    ]
    assert read(workbook(a=rows)) == [("张三", None, "002301", "1"), ("李四", None, "202301010002", "2")]


def test_the_roster_is_found_among_other_sheets_and_two_rosters_need_a_choice():
    first, second = [["Name", "ID"], ["Ann", "1"]], [["Name", "ID"], ["Bob", "2"]]
    notes = [["Read me"], ["Name"], ["As in the passport"]]
    assert read(workbook(notes=notes, roster=first, marks=first, hidden=second)) == [("Ann", None, "1", None)]
    both = workbook(current=first, withdrawn=second)
    assert "Name the one to read: current, withdrawn" in refusal(both)
    assert read(both, sheet="withdrawn") == [("Bob", None, "2", None)]


def with_sheet(change):
    source, file = zipfile.ZipFile(io.BytesIO(workbook(a=[["Name"], ["Ann"]]))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name.endswith("sheet1.xml") else source.read(name))
    return file.getvalue()


def test_a_sheet_that_understates_its_size_is_read_whole():
    assert read(with_sheet(lambda xml: xml.replace(b'ref="A1:A2"', b'ref="A1"'))) == [("Ann", None, None, None)]


def test_absurd_sizes_are_refused():
    assert "unpacks to more" in refusal(with_sheet(lambda xml: xml + b" " * 40_000_000))
    assert "rows" in refusal(with_sheet(lambda xml: xml.replace(b'<row r="2"', b'<row r="900000000"')))
    assert "rows" in refusal("Name\n" + "\n" * MAX_ROWS + "Ann\n")
    assert "too large" in refusal(b"a" * (MAX_FILE_BYTES + 1))


@settings(max_examples=60)
@given(
    names=st.lists(
        st.sampled_from(["Lee, Ann", "O'Brien; Sean", 'Al "B" Cole', "王小明", "José"]), min_size=1, max_size=6
    ),
    columns=st.permutations(["Name", "Student ID", "Mark, final"]),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Roster, autumn; 2026\n"]),
)
def test_whatever_a_csv_writer_writes_is_read_back(names, columns, delimiter, quoting, title):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter=delimiter, quoting=quoting)
    writer.writeheader()
    writer.writerows({"Name": name, "Student ID": f"00{n}", "Mark, final": "9,5"} for n, name in enumerate(names))
    people = [(name, None, f"00{n}", None) for n, name in enumerate(names)]
    [named] = [name for name, mark in DELIMITERS.items() if mark == delimiter]
    assert read(title + text.getvalue(), delimiter=named) == people
    # Under a title, a few rows full of commas may fit another delimiter better. They are then refused, never misread.
    with suppress(InvalidError) if title else nullcontext():
        assert read(title + text.getvalue()) == people


def test_the_command_prints_one_person_a_line_and_loads_no_database():
    script = (
        "import sys; from service.cli import main; main(standalone_mode=False); assert 'sqlalchemy' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "roster", "check", "-", "--json"]
    done = subprocess.run(command, input=(CLEAN + "合计,2\n").encode("gb18030"), capture_output=True, check=True)
    fields = ("name", "email", "student_id", "section")
    assert list(map(json.loads, done.stdout.splitlines())) == [dict(zip(fields, row, strict=True)) for row in PEOPLE]
    assert b"Line 4" in done.stderr


def test_the_command_shows_a_table_or_the_cause():
    assert "张三      zs@example.edu  002301" in CliRunner().invoke(main, ["roster", "check", "-"], CLEAN).output
    failed = CliRunner().invoke(main, ["roster", "check", "-"], "Name,ID\n")
    assert (failed.exit_code, "nobody" in failed.stderr) == (1, True)
