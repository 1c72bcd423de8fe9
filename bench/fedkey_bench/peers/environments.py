"""Each peer's own environment: installed from PyPI on first use, at pinned versions, and kept."""

import hashlib
import logging
import os
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

log = logging.getLogger(__name__)

PINS = Path(__file__).parent / "pins.txt"  # `make constraints` writes it


class PeerUnavailableError(ChildProcessError):
    """A peer could not be installed."""


@dataclass(frozen=True)
class Environment:
    """A virtual environment whose first requirement is the peer.

    It also imports the packages of `base`, so that torch is installed only once.
    """

    requirements: tuple[str, ...]
    base: "Environment | None" = None

    @property
    def version(self) -> str:
        return self.requirements[0].split("==")[1]

    @property
    def folder(self) -> Path:
        contents = f"{self} {sys.version} {sys.base_prefix} {PINS.read_text()}"
        name = self.requirements[0].replace("==", "-").replace("[", "-").replace("]", "")
        unique = hashlib.sha256(contents.encode()).hexdigest()[:8]
        return user_cache_path("fedkey") / "peers" / f"{name}-{unique}"

    @property
    def python(self) -> str:
        return os.path.join(self._path("scripts"), "python")

    @property
    def borrowed(self) -> list[str]:
        """The folders of the base environment's packages, to put on PYTHONPATH."""
        return [self.base._path("purelib")] if self.base else []

    def install(self) -> None:
        if self.base:
            self.base.install()
        done = self.folder / "installed"
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            if not done.exists():
                log.info(f"installing {self.requirements[0]} into {self.folder}")
                self._run(sys.executable, "-m", "venv", "--clear", str(self.folder))
                pip = "-m", "pip", "install", "--quiet", "--disable-pip-version-check"
                self._run(self.python, *pip, "--no-compile", "-c", str(PINS), *self.requirements)
                done.touch()

    def _path(self, name: str) -> str:
        return sysconfig.get_path(name, "venv", {"base": str(self.folder)})

    def _run(self, *command: str) -> None:
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(self.borrowed)}
        result = subprocess.run(command, env=variables, capture_output=True, text=True)
        if result.returncode:
            cause = "\n".join((result.stdout + result.stderr).strip().splitlines()[-5:])
            raise PeerUnavailableError(f"could not install {self.requirements[0]}:\n{cause}")


TORCH = Environment(("torch==2.13.0", "numpy", "safetensors"))
FLOWER = Environment(("flwr==1.42.0",))
FLOWER_SIMULATION = Environment(("flwr[simulation]==1.42.0",), TORCH)
PFL = Environment(("pfl[pytorch]==0.6.0",), TORCH)
# `fedkey_export` needs these to write the ExecuTorch program.
_EXPORT = "torchao==0.18.0", "onnx", "onnxruntime==1.28.0", "regex", "sentencepiece"
EXECUTORCH = Environment(("executorch==1.4.1", *_EXPORT), TORCH)
ALL = TORCH, FLOWER, FLOWER_SIMULATION, PFL, EXECUTORCH

if __name__ == "__main__":
    for environment in ALL:
        print(*environment.requirements, sep="\n")
