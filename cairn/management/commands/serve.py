import gc
import socket
import tempfile
from typing import Any
from urllib.parse import urlsplit

import ifaddr
import segno
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from cairn.accounts.joining import set_up_code
from cairn.worker import keep_worker_running

# Above the limit on imports, so that it is Cairn that explains a refusal.
LARGEST_REQUEST_BYTES = 64 * 1024**3
# Bridges and tunnels of containers and virtual machines, which no phone can reach.
_VIRTUAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun")


class Command(BaseCommand):
    help = "Migrate the database, then run the site and its worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--lan", action="store_true", help="let other devices connect")
        parser.add_argument("--host", default="127.0.0.1", help="where a proxy reaches Cairn")
        parser.add_argument("--port", type=int, default=settings.PORT)

    def handle(self, *, lan: bool, host: str, port: int, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
        lan_hosts = _lan_addresses() if lan else []
        if lan:
            name = socket.gethostname()
            settings.ALLOWED_HOSTS += [*lan_hosts, name, f"{name}.local"]
        try:
            server = create_server(
                get_wsgi_application(),
                host="0.0.0.0" if lan else host,
                port=port,
                threads=8,
                # Each open study page keeps a connection; select() cannot watch that many.
                connection_limit=900,
                asyncore_use_poll=True,
                ident="Cairn",
                max_request_body_size=LARGEST_REQUEST_BYTES,
                **_proxy_options(),
            )
        except OSError as error:
            raise CommandError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with CAIRN_PORT."
            ) from error
        if not settings.REDIS_URL:
            keep_worker_running()
        # Loads every view now, so that the first visitor does not wait, and then spares the
        # collector from walking all of it again in the middle of a request.
        reverse("home")
        gc.freeze()
        self.announce(port, lan_hosts)
        server.run()

    def announce(self, port: int, lan_hosts: list[str]) -> None:
        self.stdout.write(f"Cairn is at http://127.0.0.1:{port}/ (data in {settings.DATA_DIR})")
        claim = "" if User.objects.exists() else f"?code={set_up_code()}"
        if settings.PUBLIC_URL:
            self.stdout.write(f"From anywhere, open {settings.PUBLIC_URL}/{claim}")
        addresses = [f"http://{host}:{port}/{claim}" for host in lan_hosts]
        for address in addresses:
            self.stdout.write(f"On a phone on the same network, open {address}")
        if addresses:
            segno.make(addresses[0]).terminal(compact=True)
        self.stdout.flush()


def _lan_addresses() -> list[str]:
    adapters = sorted(ifaddr.get_adapters(), key=lambda a: a.name.startswith(_VIRTUAL_ADAPTERS))
    addresses = [
        entry.ip
        for adapter in adapters
        for entry in adapter.ips
        if isinstance(entry.ip, str) and not entry.ip.startswith(("127.", "169.254."))
    ]
    if not addresses:
        raise CommandError("This machine is not on a network, so --lan has no address to offer.")
    return addresses


def _proxy_options() -> dict[str, Any]:
    if settings.PUBLIC_URL:
        return {
            "url_scheme": urlsplit(settings.PUBLIC_URL).scheme,
            "trusted_proxy": settings.TRUSTED_PROXY,
            "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
        }
    # The set-up page looks at these headers to tell a proxied stranger from a local visitor.
    return {"clear_untrusted_proxy_headers": False}
