from django.urls import path

from flashcards.views.plan import dates, goals, sprint

urlpatterns = [
    path("plan/", goals.plan, name="plan"),
    path("plan/notices/", goals.plan_notices, name="plan-notices"),
    path("plan/decks/<int:deck_id>/", goals.deck_plan, name="deck-plan"),
    path("plan/exams/add/", dates.exam, name="add-exam"),
    path("plan/exams/tags/", dates.exam_tags, name="exam-tags"),
    path("plan/exams/<int:exam_id>/", dates.exam, name="exam"),
    path("plan/exams/<int:exam_id>/remove/", dates.delete_exam, name="remove-exam"),
    path("plan/days-off/add/", dates.days_off, name="add-days-off"),
    path("plan/days-off/<int:days_off_id>/", dates.days_off, name="days-off"),
    path("plan/days-off/<int:days_off_id>/remove/", dates.delete_days_off, name="remove-days-off"),
    path("sprint/", sprint.sprint, name="sprint"),
]
