"""Runs `adb` commands on the one emulator or phone that is connected."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from fedkey_common.errors import InputError

PACKAGE = "org.fedkey.app"
KEYBOARD = f"{PACKAGE}/.KeyboardService"
_SDKS = ("~/Android/Sdk", "~/Library/Android/sdk")


class Adb:
    def __init__(self) -> None:
        sdks = filter(None, (os.environ.get("ANDROID_HOME"), *_SDKS))
        folders = [str(Path(sdk, "platform-tools").expanduser()) for sdk in sdks]
        program = shutil.which("adb", path=os.pathsep.join([*os.get_exec_path(), *folders]))
        if not program:
            raise InputError(
                "adb is not installed. Install Android's platform tools (on Debian or Ubuntu: "
                "apt-get install adb), or set ANDROID_HOME to your SDK."
            )
        self._command = [program]
        self._command += ["-s", self._serial()]

    def run(self, *arguments: str) -> str:
        done = subprocess.run([*self._command, *arguments], capture_output=True, text=True)
        if done.returncode:
            said = (done.stderr + done.stdout).strip()
            if "UPDATE_INCOMPATIBLE" in said:
                said += f"\nIt was signed with another key. `adb uninstall {PACKAGE}` removes it, "
                said += "with all that it has learnt."
            raise InputError(f"adb {arguments[0]} failed: {said}")
        return done.stdout.strip()

    def shell(self, *words: str) -> str:
        """Run a command on the phone. It is quoted, or the shell would act on an invite's &."""
        return self.run("shell", shlex.join(words))

    def _serial(self) -> str:
        rows = (line.split("\t") for line in self.run("devices").splitlines() if "\t" in line)
        wanted = os.environ.get("ANDROID_SERIAL")
        states = {serial: state for serial, state in rows if wanted in (None, serial)}
        if not states:
            raise InputError(
                "adb finds no device. Start an emulator (Android 8 or later), or plug in a phone "
                "with USB debugging switched on."
            )
        if len(states) > 1:
            raise InputError(f"adb finds {', '.join(states)}. Set ANDROID_SERIAL to one of them.")
        ((serial, state),) = states.items()
        if state != "device":
            raise InputError(
                f"{serial} is {state}. Wait until it has started, unlock it, and allow debugging."
            )
        return serial
