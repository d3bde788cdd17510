import io
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cairn.settings")
    # Cairn's matrices are small: more threads only take cores from the learners being served.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that lacks a character must not make finished work look as if it had failed.
        sys.stdout.reconfigure(errors="backslashreplace")
    execute_from_command_line(["cairn", *sys.argv[1:]])
