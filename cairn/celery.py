import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cairn.settings")
app = Celery("cairn")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
