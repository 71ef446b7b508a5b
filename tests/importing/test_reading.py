"""Files as people save and type them. Nothing here needs a database."""

from datetime import date
from decimal import Decimal

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.headers.columns import NATIVE
from assetpilot.importing.headers.mapping import ColumnMap
from assetpilot.importing.options import ImportOptions
from assetpilot.importing.reading.files import read_parts
from assetpilot.importing.reading.table import Rows
from assetpilot.importing.reading.text import decode, encoding_of
from assetpilot.importing.report import Problems
from assetpilot.importing.understanding import kind_choice
from assetpilot.importing.understanding.amounts import read_amounts
from assetpilot.importing.understanding.contents import Sample
from assetpilot.importing.understanding.sheet import Sheet

CLEAN = "tag,name,location\n007,Café till,München\nA-2,Router,Leeds\n"
VALUES = [("007", "Café till", "München"), ("A-2", "Router", "Leeds")]


def read_table(data, options, problems):
    """The file's first table."""
    part = read_parts(data, options, ColumnMap(options))[0]
    problems.absorb(part.problems, "error")
    problems.absorb(part.problems, "warning")
    return part.table


def read(text, **options):
    problems, options = Problems(), ImportOptions(**options)
    table = read_table(text if isinstance(text, bytes) else text.encode(), options, problems)
    return Sheet(table, "assets", options, problems), problems


def choose_kind(header, row, requested):
    return kind_choice.choose_kind(
        header, Sample(Rows(header), date(2026, 6, 1)), row, requested, lambda tags, serials: []
    )


def values(sheet):
    return list(zip(*map(sheet.text, ("tag", "name", "location")), strict=True))


def column(field, cells, **options):
    sheet, problems = read(f"tag;{field}\n" + "".join(f"A;{cell}\n" for cell in cells), **options)
    parse = {"due_on": sheet.dates, "purchase_cost": lambda name: read_amounts(sheet)[name]}.get(field)
    parsed = parse(field) if parse else sheet.whole_numbers(field, 0, 600, "month")
    problems.raise_errors()
    return parsed


FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", " | "),
    "excel-unicode-text": CLEAN.replace(",", "\t").encode("utf-16"),
    "separator-hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty-rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "dashes": CLEAN.replace("location\n", "location\n---,---,---\n"),
    "empty-columns": CLEAN.replace("\n", ",,\n"),
    "header-spelling": CLEAN.replace("tag,name,location", " ASSET_TAG ,Asset Name*,Location (site)"),
    "repeated-header": CLEAN.replace("A-2", "tag,name,location\nA-2"),
    "decomposed-accents": CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
    "no-break-space": CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
    "text-formula": CLEAN.replace("007", '="007"'),
    "text-apostrophe": CLEAN.replace("007", "'007"),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_of_a_file_read_the_same(form):
    sheet, problems = read(FORMS[form])
    assert values(sheet) == VALUES
    assert (sheet.unrecognised, problems.listed("error").items, problems.listed("warning").items) == ({}, [], [])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('Stock list\n"Draft" of March\n\n' + CLEAN, [4]),
        (CLEAN + "Total,2,\n", [4]),
        (CLEAN + "Total:,2 items,EUR 12.50\n", [4]),
        (CLEAN + "TOTAL,all sites,12500\n", [4]),
        (CLEAN + "TOTAL,,12500\nExported by IT,,\n", [4, 5]),
        (CLEAN + "Summe,,12500\n\nFor internal use only\n", [4, 6]),
        (CLEAN + "Printed on Monday\n", [4]),
        (CLEAN.replace("A-2", "München Total,,1\nA-2") + "Subtotal,,1\nGrand Total,,2\n", [3, 5, 6]),
        (CLEAN + "# counted in March\n", [4]),
        (f"```csv\n{CLEAN}```\n", [2, 5]),
    ],
)
def test_rows_that_are_not_records_are_left_out_with_a_warning(text, rows):
    sheet, problems = read(text)
    assert values(sheet) == VALUES
    assert [each.row for each in problems.listed("warning").items] == rows


def test_records_that_resemble_remarks_are_kept():
    assert read("tag\n#12\n")[0].text("tag") == ["#12"]
    assert values(read(CLEAN + "Total,Fuel pump 2,Paris\n")[0])[2] == ("Total", "Fuel pump 2", "Paris")
    assert read("name,serial,cost\nLevel,1,300\nTotal Station,,9000\nBig printer,,\n")[0].text("name")[1:] == [
        "Total Station",
        "Big printer",
    ]


def test_windows_1252_needs_no_option():
    sheet, problems = read(CLEAN.encode("cp1252"))
    assert (values(sheet), problems.listed("warning").items) == (VALUES, [])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José Muñoz", "María Pérez"]),
        ("cp1252", ["José Núñez", "Zoë Müller"]),
        ("cp1252", ["Monitor at £190.00", "Dock for Room 2 \N{EN DASH} east", "Cable at 12 €"]),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"]),
        ("shift_jis", ["山田 太郎", "佐藤 花子"]),
        ("gbk", ["王伟", "李娜", "赵丽华"]),
        ("utf-16-le", ["Zoë Müller", "Ann Lee"]),
    ],
)
def test_names_in_other_encodings_are_read(encoding, names):
    text = "tag,name\n" + "".join(f"A{number},{name}\n" for number, name in enumerate(names))
    assert read(text.encode(encoding))[0].text("name") == names


@pytest.mark.parametrize(
    "text", ["A,b\n" * 100_000 + "ë", "tag\nA\x1a", "# coding: cp1252\nü", "GIF89a,é", "+2AA-"], ids=len
)
def test_valid_utf_8_is_always_read_as_that(text):
    assert decode(text.encode(), encoding_of(text.encode())) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_symbols_do_not_mislead_the_decoder(encoding):
    for name in ("€1.200", "ÅÄÖ", "½ ±5° ™", "charset=cp1252 ü", "Muñoz"):
        assert read(f"tag,name\nA,{name}\n".encode(encoding))[0].text("name") == [name]


def test_another_encoding_has_to_be_named():
    data = "name,location\nSklad,Łódź\n".encode("cp1250")
    assert read(data, encoding="cp1250")[0].text("location") == ["Łódź"]


@pytest.mark.parametrize(
    ("text", "encoding", "why"),
    [
        ("", None, "is empty"),
        (b"PK\x03\x04sheet", None, "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0", None, "Save it as XLSX"),
        ("A-1,Router\n", None, "No column's name is known: A-1, Router.*--map.*add a header"),
        ('tag,name\nA,x\nB,"open\nC,y\n', None, "row 3: A quote is not closed"),
        ("tag,name\nA,Router, large\n", None, "row 2: The row has 3 cells and the header has 2"),
        (CLEAN + "Ask Bo\n", None, 'row 4: .* Remove "Ask Bo"'),
        ("tag,name\nA,x\0y\n", None, 'row 2: There is a NUL character in column "name"'),
        ("tag,name,x\0\nA,x,y\n", None, "row 1: There is a NUL character in the header"),
        (bytes(range(256)), None, "name its encoding with --encoding"),
        (CLEAN, "klingon", "not the name of a text encoding"),
        (CLEAN, "ascii", 'cannot be read as "ascii"'),
        ("tag\n+2AA-\n", "utf-7", 'cannot be read as "utf-7"'),
    ],
)
def test_a_file_that_cannot_be_read_says_why(text, encoding, why):
    with pytest.raises(AssetPilotError, match=why):
        read(text, encoding=encoding)[1].raise_errors()


@pytest.mark.parametrize(
    "cell",
    [
        *("2023-01-23", "2023/1/23", "20230123", "2023-01-23T23:30:00Z", "1/23/23", "23.01.2023 08:00", "23-Jan-23"),
        *("44949", "44949,75", "23 janvier 2023", "23-janv.-23", "23. Jänner 2023", "23 de enero de 2023"),
        *("Jan. 23, 2023", "Monday, January 23rd, 2023 3:00 p.m."),
    ],
)
def test_dates(cell):
    assert column("due_on", [cell]) == [date(2023, 1, 23)]


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["1299.5", "$1,299.50", "1.299,50 €", "1 299,50", "CHF 1'299.50"], ["1299.50"] * 5),
        (["1.2995E+03", "1,2995e3", "\uff11\uff12\uff19\uff19\uff0e\uff15"], ["1299.50"] * 3),
        (["1,299", "5.25"], ["1299", "5.25"]),
        (["1.299", "5,25"], ["1299", "5.25"]),
        (["$ -", "- €", "0"], ["0", "0", "0"]),
    ],
)
def test_amounts(cells, amounts):
    assert column("purchase_cost", cells) == list(map(Decimal, amounts))


def test_whole_numbers():
    assert column("warranty_months", ["36", "36.0", "36 months", "3.6E+01", "NaN"]) == [36, 36, 36, 36, None]
    sheet, problems = read("tag;warranty\nA;1,200\nB;1.200\nC;1 000\nD;1.000\n")
    assert sheet.whole_numbers("warranty_months", 0, 9999) == [1200, 1200, 1000, None]
    assert "could be 1 or 1000" in problems.listed("error").items[0].message


@pytest.mark.parametrize(
    ("field", "cells", "why"),
    [
        ("due_on", ["2023-02-30"], "not a day in the calendar"),
        ("due_on", ["March 2023"], "not a date"),
        ("due_on", ["12345"], "not a date"),
        ("due_on", ["1/23/2023", "23/1/2023", "24/1/2023"], "not day first"),
        ("purchase_cost", ["1,299"], "could be 1299 or 1.299"),
        ("purchase_cost", ["(12.00)"], "is negative"),
        ("purchase_cost", ["cheap"], "not an amount"),
        ("purchase_cost", ["1.23E+05"], "may have been rounded"),
        ("purchase_cost", ["1000000000000"], "is not below"),
        ("warranty_months", ["3 years"], "not a whole number of months"),
        ("warranty_months", ["1.5E+00"], "not a whole number of months"),
    ],
)
def test_a_doubtful_value_is_not_guessed(field, cells, why):
    with pytest.raises(AssetPilotError, match=f'row 2, column "{field}": .*{why}'):
        column(field, cells)


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        *((header, kind) for kind, header in NATIVE.items()),
        (("First Name", "Last Name", "Email", "Location", "City"), "people"),
    ],
)
def test_the_kind_follows_from_the_headers(header, kind):
    assert choose_kind(header, 1, None) == kind


def test_headers_that_fit_several_kinds_need_the_option():
    with pytest.raises(AssetPilotError, match="assets or maintenance: say which with --kind"):
        choose_kind(["Tag", "Due Date"], 1, None)
    assert choose_kind(["Tag", "Due Date"], 1, "maintenance") == "maintenance"
    with pytest.raises(AssetPilotError, match="needs a column for source"):
        choose_kind(["Tag", "Due Date"], 1, "dependencies")
