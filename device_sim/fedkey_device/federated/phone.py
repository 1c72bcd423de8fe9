"""A real device: its loop reads the text from its store, and keeps each release in its folder."""

import logging
from functools import partial
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_device.federated.client import Client, LoggedOut, Refused, Unavailable
from fedkey_device.federated.contribution import contribute_from
from fedkey_device.federated.downloads import MODEL, keep, latest_bundle, with_graphs_of
from fedkey_device.federated.loop import DeviceLoop, Idle, KeptLastModel
from fedkey_device.federated.round import Device
from fedkey_device.federated.voting import Answers
from fedkey_device.store import RoundText, Store
from fedkey_models.bundle import Bundle
from fedkey_models.format.validation import check
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Release

log = logging.getLogger(__name__)


class Phone(DeviceLoop):
    """The device that `fedkey device` runs."""

    def __init__(self, folder: Path, client: Client, store: Store) -> None:
        self._folder, self._store = folder, store
        self._release: Release | None = None  # the release in use, once the aggregator names it
        self._kept, bundle = self._load_kept()
        device = Device(
            client,
            RoundText([], []),
            bundle,
            contribute=partial(contribute_from, store),
            answers=Answers(folder),
            fresh_text=store.for_round,
            reported=lambda text: store.count(-text.shown, -text.picked),
        )
        super().__init__(device, log.info)

    def prepare_text(self) -> None:
        if not self._store.joins_rounds:
            raise Idle("rounds are switched off (`fedkey personal rounds on`)")
        self.device.text = self._store.for_round()

    def update(self) -> None:
        """Install the latest release if it passes validation, or raise KeptLastModel."""
        try:
            release = self._client.release()
            if release == self._release:
                return
            bundle = latest_bundle(self._client, release, self.device.bundle)
            if not self._kept or bundle.manifest != self._kept.manifest:
                check(bundle)
                keep(bundle, self._folder)
        except (LoggedOut, Unavailable):
            raise
        except (Refused, PeerError, InputError, OSError) as error:
            raise KeptLastModel(f"keeping the last good model: {error}") from None
        self._release, self._kept, self.device.bundle = release, bundle, bundle
        log.info(f"using release {release.number}")

    def _load_kept(self) -> tuple[Bundle | None, Bundle]:
        """Return the release in the folder, if it is usable, and the bundle to start with."""
        installed = Bundle.load()
        if (self._folder / MODEL).exists():
            try:
                kept = Bundle.load(self._folder / MODEL)
                return kept, with_graphs_of(installed, kept)
            except InputError as error:
                log.warning(f"downloading the model again: {error}")
        return None, installed
