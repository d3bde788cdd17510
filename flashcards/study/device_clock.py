"""When a change was really made, given that the device's clock may be wrong or get reset."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec

# The range of a JavaScript date.
DeviceMs = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]
# The delay of a request blurs every comparison of the two clocks by up to this much.
BLUR_MS = 30_000


class Stamp(msgspec.Struct, frozen=True):
    """The device's clock at a change, and what its last contact with the server had taught it."""

    device_ms: DeviceMs
    offset_ms: DeviceMs
    contact_ms: DeviceMs


def true_times(stamps: Iterable[Stamp], *, device_now_ms: int, now_ms: int) -> Iterator[int]:
    """Server time for each stamp: in the order given, after its contact, and never in the future.

    The clock's error is known at the last contact and now. If the two differ, it was reset in
    between, and the first that puts the change between those two moments is taken.
    """
    previous = 0
    for stamp in stamps:
        earliest = max(stamp.contact_ms, previous + 1)
        by_old_error = stamp.device_ms + stamp.offset_ms
        by_new_error = stamp.device_ms + now_ms - device_now_ms
        is_possible = earliest - BLUR_MS <= by_old_error <= now_ms + BLUR_MS
        estimate = by_old_error if stamp.contact_ms and is_possible else by_new_error
        previous = min(max(estimate, earliest), now_ms)
        yield previous
