# ruff: noqa: E402  The environment has to be ready before the real settings read it.
import atexit
import os
import shutil
import tempfile

os.environ["CAIRN_DATA_DIR"] = tempfile.mkdtemp(prefix="cairn-test-")
atexit.register(shutil.rmtree, os.environ["CAIRN_DATA_DIR"], ignore_errors=True)
os.environ["CAIRN_EMBEDDING_MODEL"] = "none"
os.environ.setdefault("OMP_NUM_THREADS", "1")

from cairn.settings import *  # noqa: F403
from cairn.settings import DATA_DIR, DATABASES

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A real file, so that threads lock it as they do in production; nothing here outlives a crash.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
DATABASES["default"]["CONN_MAX_AGE"] = 0
MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
