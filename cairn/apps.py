from importlib import import_module

from django.apps import AppConfig


class CairnConfig(AppConfig):
    name = "cairn"

    def ready(self) -> None:
        # Importing these registers their job handlers and signal receivers.
        import_module("cairn.accounts.leaving")
        import_module("cairn.accounts.own_account")
        import_module("cairn.backups.automatic")
