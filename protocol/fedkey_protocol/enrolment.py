"""The invite link, and the messages that turn it into a device token."""

import ipaddress
from typing import Annotated, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from fedkey_protocol.messages import Hex32, Message

LINK = "fedkey://join#"  # begins a link that opens the app
PAGE = "/join"  # the aggregator's page for the person invited
MIN_PASSWORD = 10


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def safe_origin(url: str) -> str:
    """Return an aggregator's address, or raise ValueError if it is not safe for a password."""
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc}"
    plain = url.isascii() and url.isprintable() and not set(url) & set("@\\ ")
    if not (plain and parts.hostname and parts.port != 0) or url.rstrip("/") != origin:
        raise ValueError("must be like https://keys.example.org or https://192.0.2.1:8000")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(parts.hostname)):
        raise ValueError("must be https, as passwords would otherwise cross a network in clear")
    return origin


def _normalised_code(code: object) -> object:
    """Normalise a typed code: apps show it in groups of digits, and keyboards capitalise it."""
    return code.replace(" ", "").replace("-", "").lower() if isinstance(code, str) else code


Origin = Annotated[str, AfterValidator(safe_origin)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.@-]{1,64}$", to_lower=True)]
Password = Annotated[str, StringConstraints(min_length=MIN_PASSWORD, max_length=256)]
Code = Annotated[
    str, StringConstraints(pattern="^([0-9]{6}|[a-z2-7]{16})$"), BeforeValidator(_normalised_code)
]


class Server(Message):
    """An aggregator's address, and the keys by which a device recognises it."""

    server: Origin
    key: Hex32  # the hash of its signing key
    pin: Hex32 | None = None  # the hash of its TLS key, if no certificate authority signed it


class Invite(Server):
    invite: Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")] = Field(repr=False)

    @property
    def link(self) -> str:
        """A link to the join page. The secret is in the fragment, which no browser sends."""
        fields = self.model_dump(exclude={"server"}, exclude_none=True)
        return f"{self.server}{PAGE}#{urlencode(fields)}"

    @property
    def app_link(self) -> str:
        """A link that opens the app, if it is installed, without a browser."""
        return LINK + urlencode(self.model_dump(exclude_none=True))

    @classmethod
    def parse(cls, link: str) -> Self:
        """Read either kind of link. A link to the join page names its server by its address."""
        link = link.strip()
        address, _, fragment = link.partition("#")
        fields = dict(parse_qsl(fragment))
        if not link.startswith(LINK):
            # Mail programs add queries of their own to the links that they pass on.
            page = address.partition("?")[0]
            if not (page.endswith(PAGE) and fragment):
                raise ValueError(f"an invite is like https://keys.example.org{PAGE}#key=...")
            fields["server"] = page.removesuffix(PAGE)
        return cls.model_validate({k: v for k, v in fields.items() if k in cls.model_fields})


class Registration(Message):
    invite: Annotated[str, StringConstraints(max_length=128)]
    name: Name
    password: Password


class Authenticator(Message):
    secret: Annotated[str, StringConstraints(pattern="^[A-Z2-7]{32}$")]
    uri: Annotated[str, StringConstraints(pattern="^otpauth://[!-~]{1,500}$")]
    recovery_codes: list[Annotated[str, StringConstraints(pattern="^[a-z2-7-]{19}$")]]


class Login(Message):
    name: Name
    password: Annotated[str, StringConstraints(max_length=256)]
    code: Code  # from the authenticator, or a recovery code


class Token(Message):
    token: Annotated[str, StringConstraints(pattern="^[A-Za-z0-9_-]{43}$")]
