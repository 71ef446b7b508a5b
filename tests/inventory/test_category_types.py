"""Which categories are personal devices, and which are installed equipment."""

from assetpilot.domain.caller import local_caller
from tests.support.sql import execute, rows
from tests.tools.calls import Tools

JUDGED = {
    "personal": (
        *("Laptop", "LAPTOPS", 'Laptop - 14"', "Hardware > Laptops", "MacBook Pro", "Mobile Phones", "Mobile"),
        *("iPhone15", "Desktop PC", "Monitors", "Docking Station", "Mobile Device", "Laptop charger", "Tablet/iPad"),
        *("cmdb_ci_computer", "cmdb_ci_pc_hardware", "cmdb_ci_handheld_computing", "Personal Computer"),
        *("Ordinateurs portables", "Téléphone mobile", "Portable", "Écran", "Postes de travail", "Souris sans fil"),
        *("Diensthandy", "Mobiltelefone", "Arbeitsplatzrechner", "Bildschirme", "Mobilgeräte"),
        *("Portátiles", "Ordenador portátil", "Teléfonos móviles", "Móvil", "Computadoras"),
    ),
    "installed": (
        *("Server", "Rack Servers", "Core Switches", "Firewall", "UPS", "Virtual Machine", "Kubernetes node"),
        *("Access Points", "Storage", "Printer", "Network Gear", "Power Feed", "IP Camera"),
        *("cmdb_ci_linux_server", "cmdb_ci_ip_switch", "cmdb_ci_netgear", "cmdb_ci_lb_bigip", "cmdb_ci_wap_network"),
        *("Serveurs", "Pare-feu", "Onduleur", "Datenbankserver", "Laserdrucker", "Telefonanlage"),
        *("Servidores", "Impresora", "Máquinas virtuales"),
    ),
    "unknown": (
        *("Hardware", "Other", "Camera", "Projector", "Microphone", "Groups", "Ноутбук", "Mobile crane"),
        *("Laptop cart", "Conference phone", "Desk Phones", "Phone system", "Virtual Desktop", "Shared iPad"),
        *("Desktop switch", "Laptops and servers", "USB storage", "Mobile router", "Téléphone fixe"),
    ),
}


def test_a_category_is_judged_by_its_words_and_doubt_is_unknown(empty):
    expected = {category: held_as for held_as, categories in JUDGED.items() for category in categories}
    found = rows(empty, "SELECT name, held_as(name) FROM unnest(CAST(:names AS text[])) name", names=list(expected))
    assert {row["name"]: row["held_as"] for row in found} == expected


def test_a_search_tells_them_apart_and_a_correction_covers_every_spelling(empty, clock):
    execute(
        empty,
        """INSERT INTO assets (tag, name, category) VALUES ('L', 'L', 'Laptop'), ('S', 'S', 'Server'), ('N', 'N', NULL),
               ('C1', 'C', 'Caméra'), ('C2', 'C', 'CAMERAS'), ('M', 'M', 'Monitor')""",
    )
    tools = Tools(empty, clock)

    def tags(held_as):
        search = {"kind": "assets", "where": [{"field": "held_as", "value": held_as}], "fields": ["tag"]}
        return sorted(each["tag"] for each in tools.call("find_records", search)["data"]["records"])

    assert [tags(each) for each in JUDGED] == [["L", "M"], ["S"], ["C1", "C2", "N"]]
    corrections = [{"category": "camera", "held_as": "personal"}, {"category": "Monitors", "held_as": "installed"}]
    tools.call("create_records", {"kind": "category_types", "records": corrections}, local_caller("cli"))
    assert [tags(each) for each in JUDGED] == [["C1", "C2", "L"], ["M", "S"], ["N"]]
