"""Downloading a calendar. Its address is a secret, so no message or log line repeats it."""

import os
import re
import time
from collections.abc import Generator
from concurrent.futures import Future, wait
from threading import Thread
from urllib.parse import urljoin

import requests
import urllib3
from django.conf import settings
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables
from requests_hardened import Config, Manager
from requests_hardened.ip_filter import InvalidIPAddress
from urllib3.util import parse_url

from flashcards.errors import Refused
from flashcards.exchange.limits import MB
from landmarks.reading.limits import MOST_BYTES

MOST_SECONDS = 60.0
LONGEST_ADDRESS = 2000
_SILENT_SECONDS = 20
_MOST_REDIRECTS = 5
_PAUSE_SECONDS = 0.25


@sensitive_variables()
def checked_address(typed: str) -> str:
    address = re.sub(r"^webcals?://", "https://", typed.strip(), flags=re.IGNORECASE)
    try:
        # As requests will see it, so that the host which is checked is the host which is asked.
        address = requests.Request("GET", address).prepare().url or ""
        scheme = parse_url(address).scheme
    except ValueError:
        scheme = None
    fits = scheme == "https" or (scheme == "http" and _is_allowed(address))
    if not fits or len(address) > LONGEST_ADDRESS:
        raise Refused(_("A calendar’s address must start with https:// or webcal://."))
    return address


def host_of(address: str) -> str:
    return parse_url(address).host or ""


def _is_allowed(address: str) -> bool:
    url = parse_url(address)
    port = url.port or (443 if url.scheme == "https" else 80)
    return bool({url.host, f"{url.host}:{port}"} & set(settings.CALENDAR_HOSTS))


@sensitive_variables()
def fetch(address: str) -> Generator[float, None, bytes]:
    """Yields while it waits, so that a slow server holds up no other job."""
    result: Future[bytes] = Future()
    deadline = time.monotonic() + MOST_SECONDS

    def work() -> None:
        try:
            result.set_result(_download(address, deadline))
        except Exception as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    while wait([result], _PAUSE_SECONDS).not_done:
        if time.monotonic() > deadline:
            raise _too_slow()
        yield 0.5
    try:
        return result.result()
    except InvalidIPAddress:
        problem = _("This address leads to a private network. An admin can allow its host.")
    except requests.exceptions.SSLError:
        problem = _("The calendar’s server has no certificate that Cairn can trust.")
    except requests.Timeout, urllib3.exceptions.TimeoutError:
        raise _too_slow() from None
    except OSError, ValueError, urllib3.exceptions.HTTPError:
        problem = _("The calendar’s server could not be reached, or broke off.")
    raise Refused(problem)


def _too_slow() -> Refused:
    return Refused(_("The calendar’s server took too long to answer."))


def _download(address: str, deadline: float) -> bytes:
    for _hop in range(_MOST_REDIRECTS + 1):
        address = checked_address(address)
        config = Config(
            ip_filter_enable=not _is_allowed(address),
            ip_filter_allow_loopback_ips=False,
            never_redirect=True,
            default_timeout=(_SILENT_SECONDS, _SILENT_SECONDS),
            user_agent_override="Cairn",
        )
        with Manager(config).get_session() as session:
            # A proxy would go round the filter, and .netrc would lend out the server's passwords.
            session.trust_env = False
            session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
            with session.get(address, stream=True, hooks={"response": _drop_redirect}) as response:
                if not response.is_redirect:
                    return _body(response, deadline)
                address = urljoin(address, response.headers["Location"])
    raise Refused(_("This address is redirected too many times."))


def _drop_redirect(response: requests.Response, **options: object) -> None:
    # Or else requests reads a redirect's body, however long it is.
    if response.is_redirect:
        response.close()


def _body(response: requests.Response, deadline: float) -> bytes:
    if response.status_code in (401, 403, 404, 410):
        problem = _("The server refused this address (error %d). It may have been changed.")
        raise Refused(problem % response.status_code)
    if response.status_code != 200:
        raise Refused(_("The calendar’s server answered with error %d.") % response.status_code)
    body = bytearray()
    while chunk := response.raw.read1(MB, decode_content=True):
        body += chunk
        if len(body) > MOST_BYTES:
            raise Refused(
                _("This calendar is over %d MB, which is too large.") % (MOST_BYTES // MB)
            )
        if time.monotonic() > deadline:
            raise _too_slow()
    return bytes(body)
