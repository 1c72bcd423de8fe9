import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from fedkey_export.graphs.inference import inference_graph
from fedkey_export.graphs.training import training_graph
from fedkey_models.format.layout import Task
from fedkey_models.pretraining.cifg import Cifg
from fedkey_models.training.batches import batches, pack, sampling_odds, with_candidates
from fedkey_models.training.local import LocalTrainer
from tests.samples import SENTENCES

TEXTS = {
    "ordinary": SENTENCES[:6],
    "repeated tokens": ["so so so so so so 😂 so 😂"] * 8,
    "all padding": SENTENCES[:6],
}


def in_torch(bundle, task):
    model = Cifg(bundle.layout(task))
    model.load(model.layout.split(bundle.weights(task)))
    return model


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("kind", TEXTS)
def test_gradients_match_autograd(tiny, task, kind):
    rng, model = np.random.default_rng(0), in_torch(tiny, task)
    stream = pack([tiny.tokenizer.encode(text) for text in TEXTS[kind]])
    batch = next(batches(task, stream, tiny.tokenizer, rows=4, length=15))
    if task is Task.WORD:
        batch = with_candidates(batch, sampling_odds(tiny.tokenizer, 100), rng)
    if kind == "all padding":
        batch |= {name: 0 * value for name, value in batch.items() if name.endswith("weight")}
    start = [rng.normal(size=part.shape).astype(np.float32) for part in model.start(4)]

    loss, end = model.loss(
        {name: torch.from_numpy(value) for name, value in batch.items()},
        tuple(map(torch.from_numpy, start)),
    )
    loss.backward()
    trainer = LocalTrainer(model.layout, training_graph(task), tiny.tokenizer)
    weights = model.layout.split(model.flat())
    gradients, state = trainer.gradient(weights, batch, {"cell": start[0], "state": start[1]})

    for name, gradient in zip(model.layout.shapes, gradients, strict=True):
        assert_allclose(gradient, model.weights[name].grad, atol=1e-5, err_msg=name)
        assert gradient.any() == (kind != "all padding")
    assert_allclose(state["cell"], end[0].detach(), atol=1e-5)
    assert_allclose(state["state"], end[1].detach(), atol=1e-5)


@pytest.mark.parametrize("task", Task)
def test_int8_inference_agrees_with_torch(base, task):
    tokens = pack([base.tokenizer.encode(text) for text in SENTENCES])[:1200].reshape(100, 12).T
    model = in_torch(base, task)
    with torch.no_grad():
        outputs, _ = model(torch.from_numpy(tokens), model.start(100))
        expected = model.logits(outputs[-1]).softmax(1)
    network = base.network(task)
    logits = network.read(tokens[5:], network.read(tokens[:5])).logits
    distance = (torch.from_numpy(logits).softmax(1) - expected).abs().sum(1) / 2
    assert distance.mean() < 0.04
    assert_allclose(network.read(tokens[:, 7:8]).logits[0], logits[7], atol=1e-4)


@pytest.mark.parametrize("task", Task)
def test_the_base_bundle_holds_todays_graphs_and_small_weights(base, task):
    assert base.files[task.inference_graph] == inference_graph(task)
    assert base.files[task.training_graph] == training_graph(task)
    assert len(base.files[task.weights_file]) <= 1_600_000
