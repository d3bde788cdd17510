from flashcards.transfer.sections import Section, include, leave_out
from recommender.models import tags

include(Section(tags.DeckTag, owner="deck__owner", key=("deck", "key")))
include(Section(tags.TagDismissal))
include(Section(tags.DistinctTags))
leave_out(tags.TagModel, because="it follows from the notes")
leave_out(tags.TagReview, because="it is work in passing")
leave_out(tags.TagProposal, because="it is work in passing")
