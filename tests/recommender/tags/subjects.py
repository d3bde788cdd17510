"""A small collection whose tags follow from its words."""

import random

from tests.factories import make_note

WORDS = {
    "cardiology": "heart valve aorta ventricle pulse artery murmur atrium",
    "astronomy": "planet orbit comet nebula galaxy telescope eclipse moon",
    "baking": "flour yeast oven dough crust knead sourdough butter",
    "sailing": "mast keel rudder anchor harbour jib mooring tack",
    "geology": "granite basalt magma fault sediment quartz erosion lava",
    "music": "chord octave tempo violin melody sonata scale rhythm",
    "law": "court tort statute appeal jury contract verdict witness",
}


def texts(each, seed=0):
    """(text, tag) pairs, the subjects mixed."""
    draw = random.Random(seed)
    pairs = [
        (" ".join(draw.sample(w.split(), 4)), tag) for tag, w in WORDS.items() for _ in range(each)
    ]
    draw.shuffle(pairs)
    return pairs


def fill(learner, each=3, **options):
    return [make_note(learner, text, "", tags=[tag], **options) for text, tag in texts(each)]
