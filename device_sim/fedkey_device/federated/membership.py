"""A device's account at an aggregator, as its folder keeps it: with a token, and no password."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError

from fedkey_common.errors import InputError
from fedkey_common.files import write_atomically
from fedkey_protocol.enrolment import Name, Server

FILE = "account.json"


class Membership(Server):
    name: Name
    token: str = Field(repr=False, pattern="^[A-Za-z0-9_-]+$")

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Return the folder's membership, or None if the device has joined no aggregator."""
        try:
            return cls.model_validate_json((folder / FILE).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise InputError(
                f"{folder / FILE}: damaged. Delete it, and pass --log-in with your invite."
            ) from None

    def save(self, folder: Path) -> None:
        write_atomically(folder / FILE, self.model_dump_json(indent=1).encode(), mode=0o600)
