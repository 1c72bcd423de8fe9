"""A bundle that the engines were not written for: it has a third task, and no CIFG.

Each model looks its token up in `table`, adds half of its one state, `memory`, and multiplies the
sum by `readout`. Training does not follow the gradient back through `memory`.
"""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from fedkey_export.graphs.builder import FLOAT, INT8, INT64, Graph
from fedkey_export.graphs.inference import keeps
from fedkey_export.graphs.training import add_rows, head_gradient
from fedkey_models import tasks
from fedkey_models.bundle import Bundle, digest
from fedkey_models.format.layout import Description, StateSpec, Task, TensorSpec
from fedkey_models.format.manifest import bundle_files
from fedkey_models.format.recipe import Recipe
from fedkey_models.format.step_sizes import calibrate
from fedkey_models.format.weights import quantize

WIDTH = 8


@contextmanager
def question_task():
    """Act as if tasks/question.py were a file in fedkey_models/tasks/."""
    with patch.object(tasks, "__path__", [*tasks.__path__, str(Path(__file__).parent / "tasks")]):
        yield Task("question")


def toy_bundle(like):
    """Return untrained toy models for every known task, with the vocabulary of another bundle."""
    described = {task: _description(task, like) for task in Task.known()}
    manifest = replace(like.manifest, width=0, units=0, tasks=described)
    files, rng = dict(like.files), np.random.default_rng(0)
    for task, layout in manifest.layouts.items():
        weights = rng.normal(0, 0.3, layout.size).astype(np.float32)
        files[task.weights_file] = quantize(layout, weights)
        files[task.steps_file] = calibrate(layout, [np.full(layout.size, 0.05, np.float32)])
        files[task.inference_graph] = _inference_graph()
        files[task.training_graph] = _training_graph(task)
    hashes = {name: digest(files[name]) for name in bundle_files(described)}
    return Bundle(replace(manifest, files=hashes), files)


def _description(task, like):
    vocabulary, tied = like.tokenizer.size, task.spec.predicts_tokens
    outputs = task.spec.outputs(vocabulary, len(like.tokenizer.emoji))
    tensors = (
        TensorSpec("offset", (outputs,), tied),
        TensorSpec("readout", (outputs, WIDTH), tied),
        TensorSpec("table", (vocabulary, WIDTH), True),
    )
    recipe = Recipe(task.spec.rate, rows=10, length=20, max_gradient_norm=0.5, rare=3e-4)
    return Description(tensors, (StateSpec("memory", WIDTH),), recipe)


def _remember(graph, memory, tokens, embedded):
    def step(memory, x, keep):
        memory = memory * keep * 0.5 + x
        return [memory, memory.op("Identity")]

    return graph.scan(step, [memory], [embedded, keeps(tokens)])


def _inference_graph():
    graph = Graph()
    tokens, memory = graph.input("tokens", INT64, 2), graph.input("memory", FLOAT, 2)
    table, readout = (
        graph.input(name, INT8, 2).op("Cast", to=FLOAT)
        * graph.input(f"{name}_scale", FLOAT, 1).op("Unsqueeze", [1])
        for name in ("table", "readout")
    )
    memory, _ = _remember(graph, memory, tokens, table.op("Gather", tokens))
    logits = memory @ readout.op("Transpose") + graph.input("offset", FLOAT, 1)
    return graph.serialize("toy", {"next_memory": (memory, 2), "logits": (logits, 2)}, inputs=2)


def _training_graph(task):
    graph = Graph()
    tokens, memory = graph.input("tokens", INT64, 2), graph.input("memory", FLOAT, 2)
    table, readout = graph.input("table", FLOAT, 2), graph.input("readout", FLOAT, 2)
    offset = graph.input("offset", FLOAT, 1)
    memory, outputs = _remember(graph, memory, tokens, table.op("Gather", tokens))
    head = {"embedding": readout, "head": readout, "head_bias": offset}
    d_outputs, d = head_gradient(task, graph, head, outputs.rows())
    results = {
        "table_gradient": (add_rows(table * 0.0, tokens, d_outputs), 2),
        "readout_gradient": (d[task.head], 2),
        "offset_gradient": (d["head_bias"], 1),
        "next_memory": (memory, 2),
    }
    return graph.serialize("toy", results)
