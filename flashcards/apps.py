from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_migrate, post_save

from flashcards.query_plans import describe_indexes

# Importing these registers their job handlers.
JOB_MODULES = [
    "flashcards.actions",
    "flashcards.stats.summaries",
    "flashcards.library.bin",
    "flashcards.search.index",
    "flashcards.sharing.groups",
    "flashcards.sharing.pooling",
    "flashcards.study.replanning",
    "flashcards.study.strain",
    "flashcards.study.training",
    "flashcards.transfer.exports",
    "flashcards.transfer.imports",
    "flashcards.transfer.restore",
]


class FlashcardsConfig(AppConfig):
    name = "flashcards"

    def ready(self) -> None:
        # By signal, so that users made by Django's own commands and admin are learners too.
        post_save.connect(self.create_learner, sender=settings.AUTH_USER_MODEL)
        for module in JOB_MODULES:
            import_module(module)
        post_migrate.connect(describe_indexes, sender=self)
        post_migrate.connect(import_module("flashcards.search.index").install, sender=self)

    def create_learner(self, instance: Any, created: bool, raw: bool, **kwargs: Any) -> None:
        if created and not raw:
            self.get_model("Learner")._default_manager.create(user=instance)
