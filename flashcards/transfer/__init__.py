"""Moving whole files of cards into and out of a learner's collection.

`imports` and `exports` are the ways in and out. Other apps add to `readers` and `sections`.
"""
