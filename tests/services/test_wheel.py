import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import pytest
import requests

from tests.server import environment, free_port, running

ROOT = Path(__file__).resolve().parents[2]
UV = Path(sys.executable).with_name("uv")
FROM_THE_APPS = ("templates", "cairn", "flashcards", "recommender", "landmarks")


@pytest.mark.services
@pytest.mark.skipif(os.environ.get("CI") != "true", reason="installs every dependency afresh")
def test_a_wheel_serves_the_site_outside_the_checkout(tmp_path):
    def uv(*arguments):
        subprocess.run([UV, "--quiet", *arguments], cwd=ROOT, check=True)

    venv, pins, port = tmp_path / "venv", tmp_path / "pins.txt", free_port()
    uv("build", "--wheel", "--out-dir", tmp_path)
    uv("export", "--frozen", "--no-dev", "--no-hashes", "--no-emit-project", "--output-file", pins)
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, "--constraints", pins, *tmp_path.glob("*.whl"))

    [installed] = venv.glob("lib/*/site-packages")
    for folder in FROM_THE_APPS:
        copy = installed / "cairn" if folder == "templates" else installed
        files = [path for path in (ROOT / folder).rglob("*.*") if path.suffix != ".pyc"]
        assert [path for path in files if not (copy / path.relative_to(ROOT)).exists()] == []

    command = ["env", "--chdir", tmp_path, venv / "bin/cairn", "serve", "--port", str(port)]
    with running(command, environment(tmp_path / "data"), subprocess.PIPE) as server:
        assert "Cairn is at" in server.stdout.readline()
        page = requests.get(f"http://127.0.0.1:{port}/")
        named = re.findall(r'"(/static/[^"#]+)', page.text)
        assert 'type="password"' in page.text
        assert {requests.get(urljoin(page.url, path)).status_code for path in named} == {200}
