"""The ways in which a round goes wrong."""


class PeerError(Exception):
    """The other side broke the protocol, or asked for something that would weaken privacy."""


class Abandoned(Exception):  # noqa: N818
    """A group cannot finish its sum. Nothing about it is revealed."""


class Spoilt(Abandoned):
    """A device in the group sent a false share, or an upload that no honest device could send."""
