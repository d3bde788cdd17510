import subprocess
import sys

from tests.server import environment


def test_a_terminal_without_a_character_gets_its_escape(tmp_path):
    command = [sys.executable, "-m", "cairn", "shell", "-v0", "-c", "print('caf\\xe9')"]
    ascii_only = {**environment(tmp_path), "PYTHONIOENCODING": "ascii"}

    assert subprocess.check_output(command, env=ascii_only, text=True) == "caf\\xe9\n"
