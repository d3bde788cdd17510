from importlib import import_module

from django.apps import AppConfig

# Importing these registers their jobs, panels, search terms and backup sections.
REGISTERING_MODULES: list[str] = [
    "landmarks.backup",
    "landmarks.timeline.backup",
    "landmarks.timeline.bursts",
    "landmarks.timeline.graph",
    "landmarks.timeline.offers",
    "landmarks.timeline.panels",
    "landmarks.timeline.terms",
    "landmarks.calendars.importing",
    "landmarks.calendars.refreshing",
]


class LandmarksConfig(AppConfig):
    name = "landmarks"

    def ready(self) -> None:
        for module in REGISTERING_MODULES:
            import_module(module)
