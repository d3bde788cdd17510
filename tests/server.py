"""The real `cairn` command, in processes of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

CAIRN = [sys.executable, "-m", "cairn"]


def environment(data_dir, **extra):
    of_the_suite = {"DATABASE_URL", "DJANGO_ALLOW_ASYNC_UNSAFE"}
    kept = {name: value for name, value in os.environ.items() if name not in of_the_suite}
    own = {"CAIRN_DATA_DIR": str(data_dir), "DJANGO_SETTINGS_MODULE": "cairn.settings"}
    return {**kept, **own, "CAIRN_EMBEDDING_MODEL": "none", **extra}


def cairn(env, *arguments):
    done = subprocess.run([*CAIRN, *map(str, arguments)], env=env, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return result


@contextmanager
def running(command, env=None, stdout=subprocess.DEVNULL):
    """In a process group of its own, all of which ends with the block."""
    with subprocess.Popen(command, env=env, stdout=stdout, text=True, process_group=0) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def serving(env):
    """Gives the process and the site's address."""
    port = free_port()
    with running([*CAIRN, "serve"], {**env, "CAIRN_PORT": str(port)}, subprocess.PIPE) as process:
        assert f"127.0.0.1:{port}" in process.stdout.readline()
        yield process, f"http://127.0.0.1:{port}"
