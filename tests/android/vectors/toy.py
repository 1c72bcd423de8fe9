"""What the Python engine computes with the toy bundle, for ToyModelTest.java."""

import json

from fedkey_models.scoring import hits
from fedkey_models.training.batches import pack
from tests.models.format.test_manifest import in_format_2
from tests.samples import SENTENCES
from tests.toy_model import question_task, toy_bundle


def write_toy_vectors(base, folder, rng):
    (folder / "format2.json").write_bytes(in_format_2(base.manifest).encode())
    with question_task() as question:
        toy, messages = toy_bundle(base), SENTENCES[::8]
        toy.save(folder / "toy")
        stream = pack([toy.tokenizer.encode(message) for message in messages])
        for task in toy.tasks:
            reading = toy.network(task).read_one(toy.tokenizer.encode("see you at the station"))
            reading.logits.tofile(folder / f"toy.{task}.logits")
            delta = toy.trainer(task).train(toy.weights(task), stream, rng)
            assert delta.any()
            delta[toy.shared(task)].tofile(folder / f"toy.{task}.sent")
        found = dict(zip(messages, hits(toy, question, messages).tolist(), strict=True))
    (folder / "toy.json").write_text(json.dumps({"stream": stream.tolist(), "hits": found}))
