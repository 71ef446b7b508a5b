"""The outbox, and the three types of channel."""

import os
import subprocess
import sys
import threading

import pytest
from standardwebhooks import Webhook

from assetpilot.domain.caller import Caller, Role
from assetpilot.domain.errors import AssetPilotError
from assetpilot.importing.importer import import_data
from assetpilot.importing.options import ImportOptions
from assetpilot.notifying.addresses import check_addresses, webhook_url
from testkit.receivers import BOT_TOKEN, Hook
from testkit.serving import PATIENCE, eventually
from tests.support.asking import LOAN, ME
from tests.support.sql import execute, rows

OTTO = Caller("token:2", "Otto", Role.OPERATOR, "http")


def test_an_overdue_loan_reaches_each_channel_once_across_a_kill_and_failures(
    cli, demo, demo_url, few_loans, hook, mailbox, slack
):
    env = {name.upper(): value for name, value in slack.settings.items()}
    env |= {"SMTP_URL": mailbox.url, "MAIL_FROM": "it@example.test", "DATABASE_URL": demo_url}
    added = [
        cli("channel", "add", kind, f"--{kind}", address, "--events", "checkout.overdue", **env)
        for kind, address in (("webhook", f"{hook.url}/in/s3cret"), ("email", "borrower"), ("slack", "#it"))
    ]
    assert cli("tick", **env).stdout == "Nothing was due.\n"

    hook.faults += [held := threading.Event(), (500, {})]
    slack.faults.append((429, {"Retry-After": "600"}))
    mailbox.faults.append("451 Try later")
    env["ASSETPILOT_NOW"] = "2026-11-12T10:00:00Z"
    with subprocess.Popen([sys.executable, "-m", "assetpilot", "tick"], env=os.environ | env) as worker:
        assert hook.holding.wait(PATIENCE)
        eventually(lambda: cli("jobs", "list", "--status", "waiting", **env).stdout.count("next at") == 2)
        worker.kill()
    held.set()
    # Cut short only now, as a live worker on a busy machine would lose so short a lease.
    execute(demo, "UPDATE run_leases SET expires_at = least(expires_at, now() + interval '1 second')")
    assert "1 will be tried again" in cli("tick", **env).stdout
    assert (hook.events, mailbox.mails, slack.messages) == ([], [], {})
    cli("tick", **env | {"ASSETPILOT_NOW": "2026-11-12T10:05:00Z"})
    assert (len(hook.events), len(mailbox.mails), len(slack.messages)) == (1, 1, 0)
    for now in ("2026-11-12T10:11:00Z", "2026-11-13T10:00:00Z"):
        cli("tick", **env | {"ASSETPILOT_NOW": now})

    (event,), ((recipients, mail),), (message,) = hook.events, mailbox.mails, slack.shown()
    assert (event["type"], event["data"]["person"]["name"], event["data"]["total"]) == (
        "checkout.overdue",
        "Shannon Kuhn",
        2,
    )
    assert (recipients, mail["Subject"]) == ([event["data"]["person"]["email"]], "Shannon Kuhn: 2 loans are overdue")
    assert message.count("was due on 2026-11-10, 2 days ago") == mail.get_content().count("2 days ago") == 2
    assert len({headers["webhook-id"] for _, headers, _ in hook.requests}) == 1 and len(hook.requests) == 3
    secret, (_, headers, body) = added[0].stdout.strip(), hook.requests[-1]
    assert Webhook(secret).verify(body, headers) == event
    listings = cli("channel", "list", "--json", **env).stdout + cli("jobs", "list", "--json", **env).stdout
    assert not any(each in listings + added[0].stderr for each in (secret, "s3cret", BOT_TOKEN))


def test_a_write_is_one_event_and_a_preview_or_a_failed_write_is_none(office, hook, demo, clock):
    office.channel("webhook", hook.url, "record.changed")
    assert office.call("checkout_asset", preview=True, **LOAN)["ok"]
    assert not office.call("create_records", kind="locations", records=[{"name": "Oslo"}, {"name": "oslo"}])["ok"]
    file = ("tag,name\n" + "".join(f"N-{n},New {n}\n" for n in range(10_000))).encode()
    import_data(demo, file, ImportOptions(dry_run=True), ME, clock)
    assert office.tick() == {}

    report = import_data(demo, file, ImportOptions(), ME, clock)
    office.tick()
    (event,) = hook.events
    assert (event["data"]["records"], event["data"]["change_id"]) == ({"assets": 10_000}, str(report.change_id))
    assert (event["timestamp"], len(event["data"]["changes"])) == ("2026-11-05T10:00:00+00:00", 20)


def test_a_message_that_gives_up_is_listed_and_can_be_retried_under_its_id(office, hook):
    office.channel("webhook", hook.url, "record.changed")
    office.call("checkout_asset", **LOAN)
    hook.faults += [(503, {})] * 9
    office.tick()
    assert office.jobs()[0]["due_at"] == "2026-11-05T10:00:30Z"
    for day in range(6, 16):
        office.tick(f"2026-11-{day:02}T10:00:00Z")

    (job,) = office.jobs(status="failed")
    assert (job["attempts"], job["error"]["message"]) == (9, "The receiver answered 503.")
    assert (office.request("GET", "/channels")[0]["failed"], office.request("GET", "/jobs", caller=OTTO)) == (1, [])
    office.request("POST", f"/jobs/{job['id']}/retry")
    assert (office.tick(), len(hook.events)) == ({"succeeded": 1}, 1)
    assert {(headers["webhook-id"], body) for _, headers, body in hook.requests} == {(job["id"], hook.requests[0][2])}


def test_retry_after_holds_the_whole_channel_and_removing_it_cancels(office, hook):
    office.channel("webhook", hook.url, "record.changed")
    office.call("checkout_asset", **LOAN)
    office.call("checkin_asset", asset=LOAN["asset"])
    hook.faults.append((429, {"Retry-After": "3600"}))
    office.tick()
    office.tick("2026-11-05T10:59:00Z")
    assert (len(hook.requests), {job["due_at"] for job in office.jobs()}) == (1, {"2026-11-05T11:00:00Z"})
    office.request("DELETE", "/channels/OPS")
    assert ({job["status"] for job in office.jobs()}, office.tick("2026-11-06T10:00:00Z")) == ({"cancelled"}, {})


def test_a_redirect_is_not_followed(office, hook):
    with Hook() as elsewhere:
        office.channel("webhook", hook.url.replace("127.0.0.1", "localhost"))
        hook.faults.append((307, {"Location": elsewhere.url}))
        office.request("POST", "/channels/ops/test")
        assert (office.tick(), elsewhere.requests, office.jobs()[0]["error"]["code"]) == (
            {"failed": 1},
            [],
            "redirected",
        )
    assert hook.requests[0][1]["Host"].startswith("localhost:")


@pytest.mark.parametrize(
    "address",
    [
        "169.254.0.1",
        "fe80::1%lo",
        "::ffff:169.254.0.1",
        "64:ff9b::a9fe:1",
        "2002:a9fe:1::",
        "fd00:ec2::1",
        "0.0.0.0",
        "ff02::1",
    ],
)
def test_the_checking_function_refuses_link_local_addresses(address):
    check_addresses(["10.0.0.1", "127.0.0.1"], encrypted=False)
    with pytest.raises(AssetPilotError, match="link-local"):
        check_addresses(["10.0.0.1", address], encrypted=True)


def test_the_internet_needs_tls_and_a_bad_url_is_not_quoted():
    with pytest.raises(AssetPilotError, match="needs https"):
        check_addresses(["8.8.8.8"], encrypted=False)
    for url in (
        "ftp://h/s3cret",
        "https://u:s3cret@h/",
        "https://h:x/s3cret",
        "https:///s3cret",
        "https://h/s3cret\r\nX",
    ):
        with pytest.raises(AssetPilotError, match="Give a webhook") as refused:
            webhook_url(url)
        assert "s3cret" not in refused.value.message


def test_only_an_admin_has_channels_and_a_misspelt_event_is_refused(office):
    for method, path in (
        ("POST", "/channels"),
        ("GET", "/channels"),
        ("POST", "/channels/a/test"),
        ("DELETE", "/channels/a"),
    ):
        with pytest.raises(AssetPilotError, match="Only an admin"):
            office.request(method, path, caller=OTTO)
    with pytest.raises(AssetPilotError, match=r"Did you mean checkout\.overdue"):
        office.channel("slack", "#it", "checkouts.overdue")
    with pytest.raises(AssetPilotError, match="has no event"):
        office.channel("email", "borrower", "record.changed")
    assert office.channel("slack", "#it", "Checkout.*", "license.expiring")["events"] == [
        *("checkout.overdue", "checkout.due", "licence.expiring")
    ]


@pytest.mark.parametrize(
    "name", ["<!channel> Zoë, <b@evil.test>\r\nBcc: c@evil.test", "=?utf-8?q?x=0D=0ABcc:_c@evil.test?= <!channel>"]
)
def test_names_stay_text(office, demo, few_loans, mailbox, slack, name):
    office.settings = slack.settings | {"smtp_url": mailbox.url, "mail_from": "IT Büro <it@example.test>"}
    execute(demo, "UPDATE people SET name = :name, email = 'zoe@example.test' WHERE name = 'Shannon Kuhn'", name=name)
    office.channel("email", "borrower", name="mail")
    office.channel("slack", "borrower")
    assert office.tick("2026-11-12T10:00:00Z") == {"succeeded": 2}

    ((recipients, mail),), (message,) = mailbox.mails, slack.messages.values()
    assert recipients == [each.addr_spec for each in mail["To"].addresses] == ["zoe@example.test"]
    assert "Bcc" not in mail and "<!channel>" in mail["Subject"]
    assert message["channel"] == "U-zoe@example.test" and "&lt;!channel&gt;" in message["shown"]
    assert "<" not in str(message) and message["blocks"][0]["text"]["verbatim"]


def test_what_cannot_be_delivered_says_why(office, demo, few_loans, slack):
    office.settings = slack.settings
    execute(demo, "UPDATE people SET email = NULL WHERE name = 'Shannon Kuhn'")
    office.channel("email", "borrower", name="a")
    office.channel("slack", "#private", "checkout.overdue", name="b")
    office.channel("email", "it@example.test", "checkout.overdue", name="c")
    office.tick("2026-11-12T10:00:00Z")
    assert [
        (row["status"], row["error"]["message"]) for row in rows(demo, "SELECT * FROM queue ORDER BY position")
    ] == [
        ("failed", "Shannon Kuhn has no email address, so they were not told."),
        ("failed", "Slack refused: not_in_channel. Invite the app to the channel."),
        ("waiting", "MAIL_FROM and SMTP_URL are not both set where the worker runs."),
    ]
