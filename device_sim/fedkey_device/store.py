"""What one person has typed. It stays on the device."""

from collections.abc import Iterable

HOLD_BACK_EVERY = 10


class Store:
    def __init__(self, messages: Iterable[str] = ()) -> None:
        self.training: list[str] = []
        self.held_back: list[str] = []  # never trained on, so that the gate's scores are fair
        for message in messages:
            self.add(message)

    def add(self, message: str) -> None:
        number = len(self.training) + len(self.held_back) + 1
        (self.training if number % HOLD_BACK_EVERY else self.held_back).append(message)
