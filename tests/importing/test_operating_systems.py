"""An asset's operating system, its version and its encryption, from whichever system."""

import json
from datetime import UTC, datetime

import pytest

from assetpilot.domain.caller import local_caller
from assetpilot.domain.operating_systems import is_encrypted, operating_system
from assetpilot.store.audit.trail import declare_change_set
from assetpilot.store.database import Database
from assetpilot.store.migrate import migrate, migrations
from assetpilot.store.scratch import scratch_database
from tests.importing.files import counts, export_csv, load, warned
from tests.support.sql import execute, rows, value
from tests.tools.calls import Tools

SPELLINGS = {
    ("Mac OS X", "13.6.1"): ("macOS", "13.6.1"),
    ("macOS", "14.2.1 (23C71)"): ("macOS", "14.2.1"),
    ("macOS 14.2", None): ("macOS", "14.2"),
    ("MacOS Sonoma", "14.2"): ("macOS", "14.2"),
    ("macOS 14", "14.2"): ("macOS", "14.2"),
    ("macOS 14", "13.1"): ("macOS 14", "13.1"),
    ("macOS Sonoma", None): ("macOS Sonoma", None),
    ("iOS/iPadOS", "17.1"): ("iOS", "17.1"),
    ("IOS", "15.2(4)E"): ("IOS", "15.2(4)E"),
    ("Android (fully managed)", "14"): ("Android", "14"),
    ("Windows 11 Pro", None): ("Windows 11 Pro", None),
    ("Windows", "0.0.0.0"): ("Windows", None),
    ("Unknown", None): (None, None),
}
INTUNE = """Device name,Serial number,Primary user UPN,OS,OS version,Encrypted
i-mac,S1,,macOS,13.10 (22G120),False
i-pc,S2,,Windows,10.0.22631.4317,True
i-new,S3,,macOS,14.0 (23A344),Unknown
"""
JAMF = """Computer Name,Serial Number,Last Check-in,Operating System Version,FileVault 2 Status,\
FileVault 2 Partition Encryption State
j-old,S4,2026-11-01,9.2.1,,
j-off,S5,2026-11-01,13.6.1,No Partitions Encrypted,Not Encrypted
j-on,S6,2026-11-01,15.1,Boot Partitions Encrypted,Encrypted
j-busy,S7,2026-11-01,10.15.7,No Partitions Encrypted,Encrypting
"""


def devices(db):
    found = rows(db, "SELECT name, os, os_version, encrypted FROM assets")
    return {row.pop("name"): tuple(row.values()) for row in found}


def find(tools, *triples, **more):
    where = [dict(zip(("field", "op", "value"), each, strict=True)) for each in triples]
    return tools.data("find_records", kind="assets", where=where, **more)


def names(answer):
    return [record["name"] for record in answer["records"]]


@pytest.mark.parametrize(("given", "read"), SPELLINGS.items())
def test_a_system_has_one_spelling(given, read):
    assert operating_system(*given)[:2] == read


def test_only_a_settled_state_says_whether_a_disk_is_encrypted():
    assert {is_encrypted(state) for state in ("BOOT_ENCRYPTED", "All Partitions Encrypted", "Yes")} == {True}
    assert {is_encrypted(state) for state in ("NOT_ENCRYPTED", "No Partitions Encrypted", "DECRYPTED")} == {False}
    assert {is_encrypted(state) for state in ("ENCRYPTING", "DECRYPTING_PAUSED", "SOME_ENCRYPTED", "UNKNOWN")} == {None}


def test_one_question_covers_the_exports_of_intune_and_jamf(empty, clock):
    load(empty, INTUNE)
    load(empty, JAMF)
    tools = Tools(empty, clock)

    unencrypted = find(tools, ("encrypted", "eq", False), sort="name")
    assert names(unencrypted) == ["i-mac", "j-off"]
    assert "encrypted is blank in 3 assets. They are left out." in unencrypted["notes"]
    old_macs = find(tools, ("OS", "eq", "macOS"), ("OS Version", "lt", 14), sort="os_version")
    assert names(old_macs) == ["j-busy", "j-off", "i-mac"]
    assert names(find(tools, ("os_version", "eq", 14))) == ["i-new"]
    assert names(find(tools, query="22631")) == ["i-pc"]
    shown = tools.data("get_asset", asset="i-mac")
    assert (shown["os"], shown["os_version"], shown["encrypted"]) == ("macOS", "13.10", False)
    assert shown["extra"] == {"OS Build": "22G120"}


def test_saved_answers_fill_the_same_fields(empty):
    def intune(name, synced, **more):
        return {"id": name, "deviceName": name, "lastSyncDateTime": f"{synced}-01-01T00:00:00Z", **more}

    def mac(name, status, boot=None):
        system = {"name": "Mac OS X", "version": "14.1", "fileVault2Status": status}
        disk = boot and {"bootPartitionEncryptionDetails": {"partitionFileVault2State": boot}}
        return {
            "id": name,
            "general": {"name": name},
            "hardware": {},
            "operatingSystem": system,
            "diskEncryption": disk,
        }

    pcs = [
        intune("pc", "2026", operatingSystem="Windows", osVersion="10.0.26100", isEncrypted=False),
        intune("silent", "0001", operatingSystem="Windows", osVersion="0.0.0.0", isEncrypted=False),
    ]
    macs = [mac("on", "BOOT_ENCRYPTED"), mac("off", "SOME_ENCRYPTED", "UNENCRYPTED")]
    macs.append(mac("busy", "NOT_ENCRYPTED", "ENCRYPTING"))
    pad = {"mobileDeviceId": "1", "deviceType": "iOS", "hardware": {}, "security": {"dataProtected": True}}
    load(empty, json.dumps({"value": pcs}))
    load(empty, json.dumps({"results": macs}))
    load(empty, json.dumps({"results": [pad | {"general": {"displayName": "pad", "osVersion": "17.1"}}]}))

    assert devices(empty) == {
        "pc": ("Windows", "10.0.26100", False),
        "silent": ("Windows", None, None),
        "on": ("macOS", "14.1", True),
        "off": ("macOS", "14.1", False),
        "busy": ("macOS", "14.1", None),
        "pad": ("iOS", "17.1", True),
    }


def test_rvtools_gives_the_systems_of_hosts_and_machines(empty):
    load(empty, "Host,Datacenter,Cluster,ESX Version\nesx1,DC,C,VMware ESXi 7.0.3 build-20328353\n")
    load(empty, "VM,Powerstate,Datacenter,OS according to the VMware Tools\nweb,poweredOn,DC,Ubuntu Linux (64-bit)\n")
    assert devices(empty) == {"esx1": ("VMware ESXi", "7.0.3", None), "web": ("Ubuntu Linux (64-bit)", None, None)}


def test_an_odd_value_is_kept_and_refuses_nothing(empty, clock):
    report = load(empty, f"Asset Tag,OS,OS Version,Encrypted\nA,{'x' * 600},Sonoma,ask Bob\nB,,2,Encrypting\n")

    assert devices(empty) == {"A": (None, "Sonoma", None), "B": (None, "2", None)}
    assert [row["extra"] for row in rows(empty, "SELECT extra FROM assets ORDER BY tag")] == [
        {"OS": "x" * 600, "Encrypted": "ask Bob"},
        {},
    ]
    assert {(None, "OS"), (None, "Encrypted")} <= set(warned(report))
    tools = Tools(empty, clock)
    assert 'is not a version in 1 asset, as with "Sonoma"' in str(find(tools, ("os_version", "lt", 14))["notes"])
    assert names(find(tools, ("os_version", "eq", "sonoma"))) == ["A"]


def test_an_export_reads_back_as_it_is_stored_and_an_older_one_fills_the_fields(empty):
    load(empty, "tag,extra.OS,extra.OS Version,extra.Encrypted\nA,Mac OS X,13.6,No\n")
    assert (devices(empty), value(empty, "SELECT extra FROM assets")) == ({"A": ("macOS", "13.6", False)}, {})

    execute(empty, """UPDATE assets SET os = 'OS X 10.9', extra = '{"Encrypted": "ask Bob"}'""")
    assert counts(load(empty, "\ufeff" + export_csv(empty, "assets"))) == (0, 0, 1, 0)


def test_a_life_of_no_months_is_written_off_at_once(empty, clock):
    load(empty, "tag,purchased_on,purchase_cost,depreciation_months\nA,2026-11-01,90,0\n")
    asset = Tools(empty, clock).data("get_asset", asset="A")
    assert (asset["depreciation_months"], asset["book_value"]) == (0, 0)


def test_an_upgrade_moves_plain_custom_fields_and_nothing_else(server_url, monkeypatch):
    known = migrations()
    staying = {
        "odd": {"Encrypted": "Encrypting", "OS": "a\nb"},
        "two": {"OS": "Linux", "os": "BSD"},
        "shaped": {"OS": "AAAAA-BBBBB-CCCCC-DDDDD-EEEEE", "OS Version": "password is Xy12345"},
        "declared": {"OS Name": "Hidden"},
    }
    stored = {str(pair): {"Operating system": pair[0], "os_version": pair[1] or ""} for pair in SPELLINGS}
    stored |= staying | {"PC": {"OS Version": "1.0", "Encrypted": "No", "RAM": "8"}}
    with scratch_database(server_url) as url, Database.at(url) as db:
        with monkeypatch.context() as patch:
            patch.setattr("assetpilot.store.migrate.migrations", lambda: [each for each in known if each.version < 31])
            migrate(db)
        with db.transaction() as tx:
            declare_change_set(tx, local_caller("cli"), "import", datetime.now(UTC))
            for name, extra in stored.items():
                tx.execute(
                    "INSERT INTO assets (tag, name, extra) VALUES (:name, :name, :extra)", name=name, extra=extra
                )
            tx.execute("INSERT INTO import_sources VALUES (current_change_set(), 'file')")
        execute(
            db,
            """INSERT INTO field_types (of_kind, field, type) VALUES ('assets', 'os name', 'secret');
               UPDATE assets SET extra = extra || '{"OS Version": "1.1"}', parent_id = 1 WHERE tag = 'PC'""",
        )

        migrate(db)

        moved, extras = devices(db), {row["name"]: row["extra"] for row in rows(db, "SELECT name, extra FROM assets")}
        assert {pair: moved[str(pair)][:2] for pair in SPELLINGS} == SPELLINGS
        assert extras[str(("macOS", "14.2.1 (23C71)"))] == {"OS Build": "23C71"}
        assert {name: (moved[name], extras[name]) for name in staying} == {
            name: ((None, None, None), extra) for name, extra in staying.items()
        }
        assert (moved["PC"], extras["PC"]) == ((None, "1.1", False), {"RAM": "8"})
        audited = "SELECT before -> 'extra' FROM audit_trail WHERE operation = 'migration' AND after ->> 'tag' = 'PC'"
        assert value(db, audited + " AND before -> 'extra' <> after -> 'extra'") == stored["PC"] | {"OS Version": "1.1"}

        # The edit from before the upgrade stands for as long as the source only repeats itself.
        load(db, "tag,OS Version,Encrypted\nPC,1.0,Yes\n")
        assert devices(db)["PC"] == (None, "1.1", True)
