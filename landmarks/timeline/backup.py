"""Pins and answers to offers in a learner's backup."""

from flashcards.transfer.sections import Section, include, leave_out
from landmarks.models import Anchor, Burst, Decision

include(Section(Anchor))
include(Section(Decision, key=("event",)))
leave_out(Burst, because="it follows from the notes")
