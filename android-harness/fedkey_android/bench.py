"""`make android-bench`: times the Java engine's keystrokes and training on each runtime."""

import json
import subprocess
import tempfile
from pathlib import Path

from fedkey_android.jvm import RUNTIMES, java
from fedkey_bench.keystrokes import KEYSTROKES
from fedkey_sim.logs import by_user, read_logs


def main() -> None:
    """Learn the messages of the default log's busiest user, type the last ones, and print JSON."""
    history, texts = max(by_user(read_logs([])).values(), key=len), list[str]()
    while len(texts) < KEYSTROKES:
        message = history.pop()
        texts += [message[:end] for end in range(len(message) + 1)]
    job = json.dumps({"history": history, "texts": texts[:KEYSTROKES]})
    for runtime in RUNTIMES:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "bench.json").write_text(job)
            subprocess.run(java(runtime, "org.fedkey.engine.device.Bench", folder), check=True)


if __name__ == "__main__":
    main()
