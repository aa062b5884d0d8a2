"""Sending one message through the site's mail server. Only jobs call this, so no request waits for it."""

import logging
import re
import ssl
from datetime import timedelta
from functools import partial
from typing import Literal, NamedTuple

from service.platform.jobs.models import Job
from service.platform.jobs.queue import back_off
from service.platform.settings import Settings

_TIMEOUT_SECONDS = 20
_LONGEST_WAIT = timedelta(hours=1)
# No quotes, comments or question marks, which begin an encoded word: each can be read as another address.
_MAILBOX = re.compile(r"[\w.!#$%&'*+/^`{|}~=-]+@[\w-]+(\.[\w-]+)*")

log = logging.getLogger(__name__)

Outcome = Literal["sent", "later", "failed"]


class Letter(NamedTuple):
    subject: str
    body: str


def link_to(settings: Settings, path: str) -> str:
    return f"{str(settings.public_url).rstrip('/')}/{path}"


def _one_line(text: str) -> str:
    """Python decodes `=?…?=` in a header, and some versions then write out the line breaks that it held."""
    return " ".join(text.split()).replace("=?", "= ?")


def _transmit(settings: Settings, host: str, mailbox: str, letter: Letter) -> None:
    import smtplib
    from email.message import EmailMessage
    from email.utils import formatdate, make_msgid

    sender = settings.smtp_from or ""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = f"Gatework <{sender}>", mailbox, _one_line(letter.subject)
    message["Date"], message["Message-ID"] = formatdate(usegmt=True), make_msgid(domain=sender.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(letter.body, cte="quoted-printable")
    # Without a context of ours, smtplib checks no certificate.
    context, name = ssl.create_default_context(), settings.public_url.host if settings.public_url else None
    connect = partial(smtplib.SMTP_SSL, context=context) if settings.smtp_security == "tls" else smtplib.SMTP
    with connect(host, settings.smtp_port, name, timeout=_TIMEOUT_SECONDS) as server:
        if settings.smtp_security == "starttls":
            server.starttls(context=context)
        if settings.smtp_user and settings.smtp_password:
            server.login(settings.smtp_user, settings.smtp_password.get_secret_value())
        server.send_message(message, sender, [mailbox])


def send(settings: Settings, address: str, letter: Letter) -> Outcome:
    """It has `failed` where the fault lies with this message. Any other fault may be mended, so that is `later`."""
    import smtplib

    if not (settings.smtp_host and _MAILBOX.fullmatch(address)):
        return "failed"
    name, _at, domain = address.partition("@")
    try:
        _transmit(settings, settings.smtp_host, f"{name}@{domain.encode('idna').decode()}", letter)
    except (OSError, ValueError) as error:
        # The server's own words may quote the address, which the log must not hold.
        refused = isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError)
        codes = [code for code, _words in getattr(error, "recipients", {}).values()]
        code = codes[0] if codes else getattr(error, "smtp_code", 0)
        log.warning("mail was not sent: %s", f"the server answered {code}" if refused else repr(error))
        unwritable = not isinstance(error, OSError) or not name.isascii()
        return "failed" if unwritable or (refused and code >= 500) else "later"
    return "sent"


def next_try(job: Job) -> timedelta:
    return min(back_off(job.tries), _LONGEST_WAIT)
