"""An unattended device: it follows the releases, checks in, and outlives whatever goes wrong."""

import logging
import random
from pathlib import Path

from fedkey_common.errors import InputError
from fedkey_device.federated.client import Client, LeftOut, LoggedOut, Refused, Unavailable
from fedkey_device.federated.downloads import MODEL, keep, latest_bundle
from fedkey_device.federated.round import Device
from fedkey_device.store import RoundText, Store
from fedkey_models.bundle import GRAPHS, Bundle
from fedkey_models.format.validation import check
from fedkey_protocol.errors import PeerError
from fedkey_protocol.messages import Later, Release, Status

log = logging.getLogger(__name__)

IDLE_SECONDS = 60.0  # between looks, while there is nothing that the device could join
LEAST_PAUSE, FIRST_PAUSE, LONGEST_PAUSE = 0.2, 2.0, 600.0


class KeptLastModel(Exception):  # noqa: N818
    """A release could not be taken."""


class Idle(Exception):  # noqa: N818
    """Why the device has no task to offer."""


class Phone:
    def __init__(self, folder: Path, client: Client, store: Store) -> None:
        self._folder, self._client, self._store = folder, client, store
        self._release: Release | None = None  # the one in use, once the aggregator has named it
        self._said = ""
        self._kept = self._load_kept()
        installed = Bundle.load()
        graphs = {name: installed.files[name] for name in GRAPHS}
        self.device = Device(
            client,
            RoundText([], []),
            (self._kept or installed).with_files(graphs),
            fresh_text=store.for_round,
            reported=lambda text: store.count(-text.shown, -text.picked),
        )

    def run(self, rounds: int | None = None) -> None:
        """Until it has finished that many rounds, or for ever. Only a lost token ends it early."""
        finished, pause = 0, FIRST_PAUSE
        while rounds is None or finished < rounds:
            try:
                finished += self.take_turn(self._store.for_round())
                pause = FIRST_PAUSE
            except LoggedOut:
                raise
            except Idle as reason:
                if rounds is not None:
                    raise
                self._wait(f"not joining: {reason}", IDLE_SECONDS)
            except LeftOut as reason:
                self._wait(f"left the round: {reason}", random.uniform(LEAST_PAUSE, 1))
            except (Refused, PeerError, KeptLastModel, InputError) as reason:
                asked = reason.retry_after if isinstance(reason, Refused) else 0
                self._wait(str(reason), max(asked, random.uniform(pause / 2, pause)))
                pause = min(2 * pause, LONGEST_PAUSE)

    def take_turn(self, text: RoundText) -> bool:
        """Check in once. Whether that led to a finished round."""
        self.update()
        if not self._store.joins_rounds:
            raise Idle("rounds are switched off (`fedkey personal rounds on`)")
        self.device.text, status = text, self._client.get("status", Status)
        if not (tasks := self.device.tasks(status)):
            raise Idle("this device has too little text for any task; give it a longer log")
        plan = self._client.check_in([*tasks])
        if isinstance(plan, Later):
            seconds = max(LEAST_PAUSE, random.uniform(plan.earliest, plan.latest))
            self._wait(f"not selected: {plan.reason}", seconds)
            return False
        self.update()
        now = status.tasks.get(plan.task)
        few = f"; {now.state}, so it waits" if now and now.online < now.needed else ""
        self._say(f"{plan.task} round {plan.number}: selected{few}")
        self.device.join(plan)
        self._say(f"{plan.task} round {plan.number}: finished")
        return True

    def update(self) -> None:
        """Take the latest release, if all of it is sound."""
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

    def _load_kept(self) -> Bundle | None:
        if not (self._folder / MODEL).exists():
            return None
        try:
            return Bundle.load(self._folder / MODEL)
        except InputError as error:
            log.warning(f"downloading the model again: {error}")
            return None

    def _wait(self, reason: str, seconds: float) -> None:
        self._say(reason)
        self._client.sleep(seconds)

    def _say(self, news: str) -> None:
        if news != self._said:
            log.info(news)
        self._said = news
