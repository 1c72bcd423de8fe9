"""`make android-demo`: the app on a phone, an aggregator, and simulated devices that wait for it.

With --check, it only makes sure that there is a phone.
"""

import signal
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

from fedkey_android.demo import companions
from fedkey_android.demo.adb import KEYBOARD, PACKAGE, Adb
from fedkey_android.demo.aggregator import serving
from fedkey_android.jvm import APK
from fedkey_common.errors import InputError
from fedkey_protocol.secure_sum.neighbours import MIN_SURVIVORS
from fedkey_server.accounts.simulated import current_codes
from fedkey_server.admin.commands import open_admin

INVITE_SECONDS, LISTING_SECONDS = 24 * 3600, 30
STEPS = """
On the phone:
  1. Read the invite and agree. Choose a name and a password, and create the account.
  2. Type the code that appears here, and log in.
  3. Tap "Add sample text" (or type some 700 words), and then "Train now".
If the app is still joined to an earlier demo, leave that first, and open the invite again:
  adb shell "am start -d '{link}'"
The other {others} devices are this program's own, so this cohort hides nothing. Ctrl-C ends it.
"""


def install(adb: Adb) -> None:
    """Install the app on the phone, and make it the active keyboard."""
    adb.run("install", "-r", str(APK))
    for _ in range(LISTING_SECONDS):  # the system takes a moment to notice a new keyboard
        if KEYBOARD in adb.shell("ime", "list", "-a", "-s"):
            break
        time.sleep(1)
    adb.shell("ime", "enable", KEYBOARD)
    adb.shell("ime", "set", KEYBOARD)
    adb.shell("settings", "put", "secure", "show_ime_with_hard_keyboard", "1")


def demo(adb: Adb) -> None:
    print("Installing the keyboard, and starting an aggregator", flush=True)
    install(adb)
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fedkey-demo-")))
        # A round needs all twelve devices, so no round starts without the phone.
        settings = {"cohort": MIN_SURVIVORS, "over_selection": 1, "advertise_seconds": 1800}
        settings["retry_seconds"] = 1
        url = stack.enter_context(serving(data, settings))
        admin = stack.enter_context(open_admin(data))
        invite, *others = admin.invite(MIN_SURVIVORS, INVITE_SECONDS)
        stack.enter_context(companions.company(others, companions.histories(len(others))))
        port = f"tcp:{urlsplit(url).port}"
        adb.run("reverse", port, port)
        stack.callback(_unreverse, adb, port)
        adb.shell("am", "start", "-a", "android.intent.action.VIEW", "-d", invite.app_link, PACKAGE)
        print(STEPS.format(link=invite.app_link, others=len(others)), flush=True)
        # Until the phone has logged in, the demo also stands in for its authenticator app.
        shown: dict[str, str] = {}
        while True:
            if (codes := current_codes(admin)) != shown:
                for name, code in codes.items():
                    print(f"Code for {name}: {code}", flush=True)
            shown = codes
            time.sleep(0.5)


def _unreverse(adb: Adb, port: str) -> None:
    with suppress(InputError):  # the phone may be gone
        adb.run("reverse", "--remove", port)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        adb = Adb()
        if sys.argv[1:] != ["--check"]:
            demo(adb)
    except KeyboardInterrupt:
        print("\nThe demo's aggregator is gone. The keyboard stays on the phone.")
    except InputError as error:
        print(f"fedkey: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
