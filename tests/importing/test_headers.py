"""Headers are judged by their words and their values, and a file whose kind is in doubt gets a question."""

import pytest

from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.headers.columns import ALIASES
from assetpilot.importing.headers.senses import SENSES
from assetpilot.importing.headers.vocabulary import WORDS
from assetpilot.importing.headers.words import meanings_of
from tests.importing.files import counts, export_records, exported, load, stored
from tests.importing.header_scores import cases, sheet_of, verdicts


def test_every_sense_is_made_of_known_meanings_and_gives_a_field():
    for kind, senses in SENSES.items():
        for sense in senses:
            assert sense.meanings <= WORDS.keys() and sense.field in ALIASES[kind], sense


@pytest.mark.parametrize(
    ("title", "meanings"),
    [
        ("OwnerFirstName", "owner first_name"),
        ("OSVersion", "os version"),
        ("ANSCHAFFUNGSDATUM", "purchase date"),
        ("Geraete-Nr.", "device number"),
        ("N° de série", "serial number"),
        ("Nom d'utilisateur", "username"),
        ("Nom de l'utilisateur", "name user"),
        *((title, "") for title in ("Last Patch Date", "Assigned By", "Tags", "Geburtsdatum", "Email (private)")),
    ],
)
def test_the_meanings_of_a_header(title, meanings):
    assert meanings_of(title) == set(meanings.split())


@pytest.mark.parametrize("case", list(cases("tuned")), ids=lambda case: case.title)
def test_each_column_of_a_labelled_file(case):
    sheet = sheet_of(case.text)
    fields = {header: field for header, field in case.fields.items() if field != "-"}
    assert (sheet.kind, sheet.fields_read(), sheet.proposed) == (case.kind, fields, {})


def test_no_column_of_the_other_labelled_files_is_misread():
    judged = [(header, *each) for case in cases("held_out") for header, each in verdicts(case).items()]
    assert [each for each in judged if each[1] == "wrong"] == []


@pytest.mark.parametrize(
    ("file", "kind", "fields"),
    [
        ("Name,sn,mail,Department\nAnn Lee,Lee,a@x.test,IT", "people", "name last_name email department"),
        ("Name,SN,Model\npc-1,FVFXKHJLM,Air", "assets", "name serial model"),
        ("Name,IP Address,Type,Operating System,Criticality\na,10.0.0.1,VM,Linux,High", "assets", "name category os"),
        ("Computer Name,OS\npc-1,Windows", "assets", "name os"),
        ("Computer Name,Colour\npc-1,red", "assets", "name"),
        ("Nom;Lieu;Numéro de série\npc-1;Lyon;S1", "assets", "name location serial"),
        ("Nombre;Ubicación;Número de serie\npc-1;León;S1", "assets", "name location serial"),
        ("Name;Standort;Seriennummer\npc-1;Köln;S1", "assets", "name location serial"),
        ("Name,userPrincipalName\nAnn Lee,a@x.test", "people", "name email"),
        ("tag,User Email,Due Back\nA,a@x.test,2031-01-31", "assets", "tag custodian_email due_on"),
        ("Asset Tag,Warranty\nA,2031-01-31", "assets", "tag warranty_until"),
        ("Asset Tag,Deployment Status\nA,Retired", "assets", "tag status"),
        ("Asset Tag,Assigned To,Owner Email\nA,Ann Lee,bo@x.test", "assets", "tag custodian"),
        ("Asset Tag,First Name\nA,Ann", "assets", "tag"),
        ("Asset Tag,User,Checked Out,Checked In\nA,Ann Lee,2025-01-06,", "assets", "tag custodian checked_out_on"),
        ("Asset Tag;Prix\nA;1.2995E+03\nB;210\nC;about 90", "assets", "tag purchase_cost"),
        ("Asset Tag,Issued\nA,5 March 2025", "assets", "tag checked_out_on"),
        ("Name;Personalnummer\nJörg Müller;4711", "people", "name employee_number"),
        ("Numéro de série;Matricule\nS1;4711", "assets", "serial custodian_employee_number"),
        ("Asset Tag,User Name\nA,Ann Lee", "assets", "tag custodian"),
        ("Asset Tag,Model,Service Date,Cost\nA,T14,2025-01-15,900", "assets", "tag model purchase_cost"),
        (
            "Inventarnummer;Datum;Fehler;Kosten\nA1;13.03.2026;Display;180",
            "maintenance",
            "asset completed_on work_done cost",
        ),
        (
            "Serial,Model,Maintenance Type,Completion Date\nS1,T14,Repair,2025-01-15",
            "maintenance",
            "asset kind completed_on",
        ),
        ("Source;Cible\na;b", "dependencies", "source target"),
    ],
)
def test_the_kind_and_the_fields(file, kind, fields):
    sheet = sheet_of(file)
    assert (sheet.kind, list(sheet.fields_read().values())) == (kind, fields.split())


@pytest.mark.parametrize(
    ("file", "proposed"),
    [
        ("Asset Tag,Owner\nA,Data Platform", {"Owner": "custodian"}),
        ("Asset Tag,Supervisor Email,Warranty Type,Group Tag\nA,a@x.test,Gold,Sales", {}),
        (
            "Asset Tag,User Email,Holder Email\nA,a@x.test,b@x.test",
            dict.fromkeys(["User Email", "Holder Email"], "custodian_email"),
        ),
        ("Asset Tag,Statut\nA,Chez Luc", {"Statut": "status"}),
        ("First Name,Last Name,Email,End Date\nAnn,Lee,a@x.test,2031-01-31", {"End Date": "leaves_on"}),
    ],
)
def test_a_doubtful_column_stays_custom_with_only_the_right_hint(file, proposed):
    sheet = sheet_of(file)
    assert sheet.proposed == proposed and proposed.keys() <= sheet.unrecognised.keys()


@pytest.mark.parametrize(
    ("file", "kinds"),
    [
        ("Name,Vendor,Renewal Date,Cost\nFigma,CDW,2031-01-31,180", ["assets", "licences"]),
        ("First Name,Last Name,Email,Laptop Serial\nAnn,Lee,a@x.test,S1", ["people", "assets"]),
        ("Gizmo,Location\nA1,Oslo", ["locations", "assets"]),
        ("Asset Tag,Service Date,Description,Cost\nA1,2025-01-15,New screen,180", ["assets", "maintenance"]),
        ("Name,Owner\npc-1,Ann Lee", ["assets", "people", "locations", "services"]),
        ("Serial,Borrower,Date Returned\nS1,Ann Lee,2025-03-01", ["assets", "checkouts"]),
    ],
)
def test_a_kind_in_doubt_is_asked_for(file, kinds):
    with pytest.raises(AssetPilotError, match="say which with --kind") as question:
        sheet_of(file)
    assert question.value.details["kinds"] == kinds
    assert sheet_of(file, kind=kinds[0]).kind == kinds[0]


def test_a_history_is_not_written_into_assets(empty):
    load(empty, "tag,cost\nA1,900\n")
    before = exported(empty)["assets"]
    repairs = load(empty, "Asset Tag,Date,Problem,Cost\nA1,2026-03-02,Screen,180\n")
    loans = load(empty, "Asset Tag,User,Checked Out,Checked In\nA1,Ann Lee,2025-01-06,2025-03-01\n")
    assert (repairs.kind, loans.kind) == ("maintenance", "checkouts")
    assert exported(empty)["assets"] == before


def test_a_french_register_loads_with_its_values(empty):
    file = (
        "Nom;N° de série;État;Date d'achat;Garantie;Prix d'achat;Affecté à\n"
        "PC-1;S1;Attribué;15 février 2024;60 mois;1 299,50 €;Hélène Côté\n"
        "PC-2;S2;En réparation;45672;2 ans;210,00 €;Non attribué\n"
        "Total;;;;;1 509,50 €;\n"
    ).encode("cp1252")
    assert "The text is read as Windows-1252. See --encoding." in load(empty, file).notes
    assert sorted(stored(empty, "assets", "serial", "status", "warranty_until", "purchase_cost", "custodian")) == [
        ("S1", "checked_out", "2029-02-15", "1299.50", "Hélène Côté"),
        ("S2", "maintenance", "2027-01-15", "210.00", None),
    ]


def test_a_custom_field_from_before_its_column_was_understood_does_not_go_stale(empty):
    load(empty, "Name,Username,extra.Work Email\nAnn Lee,alee,old@x.test\n")
    load(empty, "Name,Username,Work Email,Given-Name\nAnn Lee,alee,new@x.test,Ann\n")
    [ann] = export_records(empty, "people")
    assert (ann["email"], ann["extra"]) == ("new@x.test", {"Work Email": "new@x.test"})


def test_a_column_that_is_now_understood_makes_no_twin(empty):
    load(empty, "Name,Model,extra.Device Serial\npc-1,Air,S1\n")
    assert counts(load(empty, "Name,Model,Device Serial\npc-1,Air,S1\n")) == (0, 0, 1, 0)
