from importlib import import_module

from django.apps import AppConfig

# Importing these registers their jobs, panels, search terms and backup sections.
REGISTERING_MODULES: list[str] = [
    "recommender.decks.own_decks",
    "recommender.decks.views",
    "recommender.edits",
    "recommender.habits.views",
    "recommender.related.wiring",
    "recommender.tags.backup",
    "recommender.tags.training",
    "recommender.tags.views",
]


class RecommenderConfig(AppConfig):
    name = "recommender"

    def ready(self) -> None:
        for module in REGISTERING_MODULES:
            import_module(module)
