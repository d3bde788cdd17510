from django.dispatch import Signal

# Sent with `learner` and `publication`, inside the transaction, when that learner subscribes,
# unsubscribes or rates, or when their publication changes.
library_changed = Signal()
