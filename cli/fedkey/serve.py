"""The command that runs the aggregator."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from fedkey.options import Data, Model
from fedkey_protocol.rule_name import RuleName

Chain = Annotated[Path | None, Option(metavar="FILE", help="The TLS certificate chain, in PEM.")]
Key = Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key, in PEM.")]


def serve(
    data: Data,
    model: Model = None,
    host: Annotated[
        str | None,
        Option(
            help="The address to listen on. Any but loopback uses TLS.", show_default="127.0.0.1"
        ),
    ] = None,
    port: Annotated[int | None, Option(show_default="8000")] = None,
    url: Annotated[str | None, Option(help="The address that invites give to devices.")] = None,
    cohort: Annotated[int | None, Option(help="The number of devices a round aims for.")] = None,
    rule: Annotated[RuleName | None, Option(help="The learning rule.")] = None,
    guard: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Text to test new models on: one message per line, some with emoji.",
        ),
    ] = None,
    certificate: Chain = None,
    key: Key = None,
) -> None:
    """Run the aggregator. --model is its first release.

    These settings and more can be set in DIR/settings.toml, or in variables such as FEDKEY_PORT.
    """
    from fedkey_models.bundle import Bundle
    from fedkey_server import serve as service
    from fedkey_server.configuration import Configuration

    address = {"host": host, "port": port, "url": url, "certificate": certificate, "key": key}
    config = Configuration.load(data, cohort=cohort, rule=rule, guard=guard, **address)
    with suppress(KeyboardInterrupt):
        service.serve(data, Bundle.load(model) if model else None, config)
