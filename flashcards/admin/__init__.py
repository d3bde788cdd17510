from django.contrib import admin

from flashcards.admin.limits import ArrivalLimitAdmin
from flashcards.admin.records import DeckAdmin, JobAdmin, LearnerAdmin
from flashcards.models import ArrivalLimit, Deck, Job, Learner

admin.site.register(ArrivalLimit, ArrivalLimitAdmin)
admin.site.register(Deck, DeckAdmin)
admin.site.register(Job, JobAdmin)
admin.site.register(Learner, LearnerAdmin)
admin.site.index_template = "admin/flashcards/index.html"
