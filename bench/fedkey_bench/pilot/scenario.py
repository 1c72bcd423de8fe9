"""What a pilot's people and phones are like."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    """The options of `fedkey bench pilot`."""

    phones: int = 30
    charging: float = 0.7  # the chance that a phone charges on a night
    bedtime_spread: float = 1.5  # the standard deviation of bedtimes, in hours
    short_of_text: float = 0.2  # the share of phones with less text than the aggregator wants
    with_emoji: float = 0.0  # the share of phones that are given emoji, of which the log has few
    late_minutes: float = 2.0  # the mean lateness of a job
    dropout: float = 0.1  # a phone's chance to vanish from a round, and from the rest of its visit
    broken: int = 1  # the phones that corrupt every upload
    nights: int = 7  # after which a run gives up
