"""What settings need to learn from the disk: where things live, the secret, the version."""

import hashlib
import secrets
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

PACKAGE_DIR = Path(__file__).resolve().parent
ROOT_DIR = PACKAGE_DIR.parent
_APPS = ("flashcards", "recommender", "landmarks")
_IN_CHECKOUT = (ROOT_DIR / "manage.py").exists()

# A wheel carries the templates inside the package.
TEMPLATES_DIR = (ROOT_DIR if _IN_CHECKOUT else PACKAGE_DIR) / "templates"
DEFAULT_DATA_DIR = ROOT_DIR / "data" if _IN_CHECKOUT else user_data_path("cairn")


def stored_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    # Two processes starting at once must not each make a key of their own.
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def assets_version() -> str:
    """Changes whenever a static file does, so that browsers may keep each one for ever."""
    digest = hashlib.sha256()
    for package in ("django", "django-htmx", "drf-spectacular-sidecar"):
        digest.update(version(package).encode())
    for path in sorted(path for app in _APPS for path in (ROOT_DIR / app).glob("static/**/*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
