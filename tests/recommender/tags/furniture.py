from django.utils import timezone

from recommender.tags.deck_tags import set_deck_tag
from recommender.tags.merging import keep_apart
from recommender.tags.suggestions import Writing, dismiss_tag


def furnish_tags(learner, note, deck, secret):
    set_deck_tag(learner=learner, deck=deck, name=secret, wanted=True)
    keep_apart(learner=learner, old=f"{secret}-a", new=f"{secret}-b")
    writing, now = Writing(secret, note_id=note.pk), timezone.now()
    dismiss_tag(learner=learner, writing=writing, name=f"{secret}-no", kind="known", now=now)
    proposed = [{"name": secret, "kind": "known", "chance": 0.9, "likely": True}]
    review = learner.tag_reviews.create(deck=deck, total=1)
    review.proposals.create(note=note, tags=proposed, any_likely=True)
