import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from fedkey_android.demo.aggregator import serving
from fedkey_android.demo.companions import enrol
from fedkey_android.jvm import java
from fedkey_device.federated.contribution import contribute
from fedkey_device.federated.round import Device
from fedkey_device.keyboard import Keyboard
from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan, Status, Step
from fedkey_protocol.vectors import Counts
from fedkey_server.admin.commands import open_admin
from tests.samples import SENTENCES, typed_by

JAVA = {"interpreted": "interpreter", "native": "onnxruntime", "dropping": "interpreter"}
PYTHON = 11  # devices, the last of which drops out of the first round
PROBES = [text[: n + 1] for text in SENTENCES[::2] for n, sign in enumerate(text) if sign == " "]


class Recording(Device):
    def __init__(self, client, text):
        super().__init__(client, text, contribute=self._record)
        self.updates = []

    def _record(self, work):
        vector = contribute(work)
        self.updates.append(vector.update.copy())
        return vector


def take_part(device, drops):
    for number in (1, 2):
        deadline = time.monotonic() + 400
        while device.client.get("status", Status).tasks["word"].round < number:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        plan = device.client.check_in([Task.WORD])
        assert isinstance(plan, Plan)
        for done in device.steps(plan):
            assert time.monotonic() < deadline
            if drops and number == 1 and done is Step.SHARE:
                break
            time.sleep(0 if isinstance(done, Step) else done)


def strips(bundle):
    with Keyboard(bundle=bundle) as keyboard:
        return [keyboard.suggest(probe).words for probe in PROBES]


def differing(some, others):
    return sum(one != other for one, other in zip(some, others, strict=True))


def test_java_and_python_devices_sum_exactly_and_java_takes_the_release(built, base, tmp_path):
    data = tmp_path / "data"
    # Fourteen places, of which twelve are enough.
    settings = {"cohort": 12, "over_selection": 14 / 12, "advertise_seconds": 300}
    settings |= {"submit_seconds": 100, "share_seconds": 300, "unmask_seconds": 300}
    settings |= {"retry_seconds": 1, "tls": True}
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(PYTHON))
        stack.enter_context(serving(data, settings, "tests.android.recording_server"))
        admin = stack.enter_context(open_admin(data))
        admin.pause([Task.EMOJI], paused=True)
        invites, phones = admin.invite(len(JAVA) + PYTHON, 600), []
        for name, runtime in JAVA.items():
            (folder := tmp_path / name).mkdir()
            task = {"invite": invites.pop().link, "messages": typed_by(name, 120)}
            task |= {"drops": name == "dropping", "probes": PROBES}
            (folder / "task.json").write_text(json.dumps(task))
            phones.append(
                subprocess.Popen(java(runtime, "org.fedkey.engine.device.Member", folder))
            )
            stack.callback(phones[-1].kill)
        devices = [
            Recording(enrol(stack, invite, f"python{n}"), round_text(typed_by(n, 120)))
            for n, invite in enumerate(invites)
        ]
        list(pool.map(take_part, devices, [device is devices[-1] for device in devices]))
        assert [phone.wait(120) for phone in phones] == [0] * len(JAVA)
        released = admin.export(2)[1]

    for number, survivors in ((1, 12), (2, 14)):
        found = np.load(data / f"sum.{number}.npz")
        in_java = [np.fromfile(file, np.uint8) for file in tmp_path.glob(f"*/update.{number}")]
        in_python = [device.updates[0 if number == 1 else -1] for device in devices]
        in_python = in_python[:-1] if number == 1 else in_python
        assert found["sizes"].tolist() == [14, survivors] == [14, len(in_java + in_python)]
        assert np.array_equal(found["update"], np.sum(in_java + in_python, axis=0))
        counts = Counts(*found["counts"])
        # Only the Java devices report suggestions, each in the first round that it finishes.
        assert (counts.shown, counts.picked) == ((80, 20) if number == 1 else (40, 10))
    assert counts.scored > 64 * len(devices)

    before, after = strips(base), strips(released)
    for name, runtime in JAVA.items():
        result = json.loads((tmp_path / name / "result.json").read_text())
        assert (result["release"], result["on"]) == (2, runtime)
        assert 2 * differing(result["strips"], after) < differing(result["strips"], before)
