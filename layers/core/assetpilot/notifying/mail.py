"""Sends an email, by SMTP or through Amazon SES."""

import smtplib
import ssl
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from urllib.parse import unquote, urlsplit

from assetpilot.domain.errors import AssetPilotError, printable
from assetpilot.jobs.attempt import TryLater
from assetpilot.notifying.addresses import mailbox
from assetpilot.settings import Settings, is_loopback

TIMEOUT_SECONDS = 20


def send_mail(settings: Settings, to: list[Address], message_id: str, subject: str, body: str) -> None:
    if not settings.mail_from or not (settings.smtp_url or settings.mail_transport == "ses"):
        raise TryLater("MAIL_FROM and SMTP_URL are not both set where the worker runs.", whole_lane=True)
    name, address = parseaddr(settings.mail_from)
    sender = mailbox(address, name or "AssetPilot")
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = (
        sender,
        [Address(_inert(each.display_name), each.username, each.domain) for each in to],
    )
    message["Subject"] = _inert(subject)
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{message_id}@{sender.domain}>"
    message["X-AssetPilot-Id"] = message_id  # SES replaces the Message-ID with its own.
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body)
    recipients = [each.addr_spec for each in to]
    if settings.smtp_url and settings.mail_transport == "smtp":
        _by_smtp(settings.smtp_url.get_secret_value(), message, sender.addr_spec, recipients)
    else:
        _by_ses(message, recipients)


def _inert(text: str) -> str:
    """The library would decode an encoded word, and with it any line break inside."""
    return printable(" ".join(text.split()), 200).replace("=?", "= ?")


def _by_smtp(url: str, message: EmailMessage, sender: str, recipients: list[str]) -> None:
    parts, tls = urlsplit(url), ssl.create_default_context()
    host = parts.hostname or ""
    try:
        if parts.scheme == "smtps":
            server: smtplib.SMTP = smtplib.SMTP_SSL(host, parts.port or 465, timeout=TIMEOUT_SECONDS, context=tls)
        else:
            server = smtplib.SMTP(host, parts.port or 587, timeout=TIMEOUT_SECONDS)
        with server:
            if parts.scheme == "smtp" and not is_loopback(host) and parts.query != "tls=off":
                server.starttls(context=tls)
            if parts.username:
                server.login(unquote(parts.username), unquote(parts.password or ""))
            refused = server.send_message(message, sender, recipients)
    except smtplib.SMTPRecipientsRefused as error:
        refused = error.recipients
    except smtplib.SMTPResponseException as error:
        raise _failure(error.smtp_code, "The mail server answered") from None
    except smtplib.SMTPNotSupportedError:
        raise TryLater("The mail server offers no STARTTLS, or no login. Check SMTP_URL.", whole_lane=True) from None
    except OSError as error:
        raise TryLater(f"The mail server could not be reached ({type(error).__name__}).", whole_lane=True) from None
    if refused:
        raise _failure(min(code for code, _ in refused.values()), f"The mail server refused {', '.join(refused)} with")


def _failure(code: int, what: str) -> AssetPilotError:
    return AssetPilotError("mail_refused", f"{what} {code}.") if code >= 500 else TryLater(f"{what} {code}.")


def _by_ses(message: EmailMessage, recipients: list[str]) -> None:
    try:
        import botocore.session
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise TryLater("SES needs the package assetpilot[aws].", whole_lane=True) from None
    once = Config(connect_timeout=5, read_timeout=TIMEOUT_SECONDS, retries={"total_max_attempts": 1})
    try:
        ses = botocore.session.get_session().create_client("sesv2", config=once)
        ses.send_email(Destination={"ToAddresses": recipients}, Content={"Raw": {"Data": message.as_bytes()}})
    except ClientError as error:
        code, status = error.response["Error"]["Code"], error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status == 429 or status >= 500 or code == "LimitExceededException":
            raise TryLater(f"SES answered {code}.", whole_lane=True) from None
        advice = "Check that the sender is verified, and that the account has left the SES sandbox."
        raise AssetPilotError("mail_refused", f"SES answered {code}. {advice}") from None
    except BotoCoreError as error:
        raise TryLater(f"SES could not be reached ({type(error).__name__}).", whole_lane=True) from None
