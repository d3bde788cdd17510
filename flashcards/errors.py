class Refused(Exception):
    """A use case will not do what was asked. The message says why, in the learner's words."""
