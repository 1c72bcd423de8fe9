"""The CIFG's training graph: an ordinary ONNX graph whose outputs are the gradients.

Its inputs are the float weights, a batch from `fedkey_models.training.batches`, and the state
before the batch. Its outputs are `NAME_gradient` for each tensor, and the state after the batch.
One scan runs the CIFG forwards and saves its gates. A second scan runs backwards over them, which
is backpropagation through time written out by hand. The loss is that of `Cifg.loss`.
"""

import numpy as np

from fedkey_export.graphs.builder import FLOAT, INT64, Graph, Value
from fedkey_export.graphs.inference import keeps
from fedkey_models.format.layout import Task


def training_graph(task: Task) -> bytes:
    graph = Graph()
    tokens = graph.input("tokens", INT64, 2)
    start = [graph.input("cell", FLOAT, 2), graph.input("state", FLOAT, 2)]
    ranks = {"embedding": 2, "gates": 2, "gates_bias": 1, "projection": 2}
    ranks |= {task.head: 2, "head_bias": 1}
    w = {name: graph.input(name, FLOAT, rank) for name, rank in ranks.items()}
    keep, x = keeps(tokens), w["embedding"].op("Gather", tokens)

    def forward(c: Value, h: Value, x: Value, keep: Value) -> list[Value]:
        c_in, joined = c * keep, x.op("Concat", h * keep, axis=1)
        i, o, g = (_times(w["gates"], joined) + w["gates_bias"]).split(3, axis=1)
        i, o, g = i.op("Sigmoid"), o.op("Sigmoid"), g.op("Tanh")
        change = i * (g - c_in)
        c = c_in + change
        squashed = c.op("Tanh")
        m = o * squashed
        h = _times(w["projection"], m)
        return [c, h, h.op("Identity"), joined, i, o, g, change, squashed, m]

    cell, state, outputs, joined, *saved = graph.scan(forward, start, [x, keep])
    d_outputs, d = head_gradient(task, graph, w, outputs.rows())
    transposed = {name: w[name].op("Transpose") for name in ("gates", "projection")}

    def backward(dc: Value, dh: Value, d_output: Value, keep: Value, *saved: Value) -> list[Value]:
        i, o, g, change, squashed, m = saved
        dh = dh + d_output
        dm = _times(transposed["projection"], dh)
        dc = dc + dm * (o - m * squashed)
        through_g, through_o = dc * i, dm * m
        dc_in = dc - through_g
        dz = (dc_in * change).op(
            "Concat", through_o - through_o * o, through_g - through_g * g * g, axis=1
        )
        dx, dh_in = _times(transposed["gates"], dz).split(2, axis=1)
        return [dc_in * keep, dh_in * keep, dx, dz, dh]

    d_outputs = d_outputs.op("Reshape", outputs.op("Shape"))
    zeros = [_zeros(cell), _zeros(state)]
    _, _, dx, dz, dh = graph.scan(backward, zeros, [d_outputs, keep, *saved], backwards=True)
    dz = dz.rows()
    d["gates"] = dz.op("Gemm", joined.rows(), transA=1)
    d["gates_bias"] = dz.op("ReduceSum", [0], keepdims=0)
    d["projection"] = dh.rows().op("Gemm", saved[-1].rows(), transA=1)
    d["embedding"] = add_rows(d["embedding"], tokens, dx.rows())
    results = {f"{name}_gradient": (d[name], rank) for name, rank in ranks.items()}
    results |= {"next_cell": (cell, 2), "next_state": (state, 2)}
    return graph.serialize(f"{task} training", results)


def _times(matrix: Value, rows: Value) -> Value:
    """Return `rows` times the matrix's transpose.

    ONNX Runtime copies a product's right factor into a layout of its own, at every step of a scan.
    With only a few rows that costs a third of the product, so the matrix goes on the left.
    """
    return (matrix @ rows.op("Transpose")).op("Transpose")


def head_gradient(
    task: Task, graph: Graph, w: dict[str, Value], h: Value
) -> tuple[Value, dict[str, Value]]:
    """Return the loss's gradient at the layer's outputs `h`, and at the head's weights."""
    return (_token_head if task.spec.predicts_tokens else _class_head)(graph, w, h)


def _token_head(graph: Graph, w: dict[str, Value], h: Value) -> tuple[Value, dict[str, Value]]:
    """A sampled softmax over the vocabulary, whose output matrix is the embedding."""
    candidates, offsets = graph.input("candidates", INT64, 1), graph.input("offsets", FLOAT, 1)
    table = w["embedding"].op("Gather", candidates)
    logits = h.op("Gemm", table, w["head_bias"].op("Gather", candidates) + offsets, transB=1)
    d_logits, _ = _softmax_gradient(graph, logits)
    rows, bias = d_logits.op("Gemm", h, transA=1), d_logits.op("ReduceSum", [0], keepdims=0)
    return d_logits @ table, {
        "embedding": add_rows(_zeros(w["embedding"]), candidates, rows),
        "head_bias": add_rows(_zeros(w["head_bias"]), candidates, bias),
    }


def _class_head(graph: Graph, w: dict[str, Value], h: Value) -> tuple[Value, dict[str, Value]]:
    """One logit for "a class comes here" (the trigger), and a softmax over the classes."""
    logits = h.op("Gemm", w["head"], w["head_bias"], transB=1)
    d_classes, total = _softmax_gradient(graph, logits.op("Slice", [1], [2**31], [1]))
    error = logits.op("Slice", [0], [1], [1]).op("Sigmoid") - _column(graph, "trigger", FLOAT)
    d_trigger = error * (_column(graph, "trigger_weight", FLOAT) / total)
    d_logits = d_trigger.op("Concat", d_classes, axis=1)
    return d_logits @ w["head"], {
        "embedding": _zeros(w["embedding"]),
        "head": d_logits.op("Gemm", h, transA=1),
        "head_bias": d_logits.op("ReduceSum", [0], keepdims=0),
    }


def _softmax_gradient(graph: Graph, logits: Value) -> tuple[Value, Value]:
    """Return the gradient of the weighted cross-entropy, and the total weight.

    The total is at least 1, so that a batch of padding does not divide by zero.
    """
    targets, weight = _column(graph, "targets", INT64), _column(graph, "weight", FLOAT)
    total = weight.op("ReduceSum", keepdims=0).op("Max", 1.0)
    share = weight / total
    scaled = logits.op("Softmax", axis=1) * share
    return scaled.op("ScatterElements", targets, share.op("Neg"), axis=1, reduction="add"), total


def _column(graph: Graph, name: str, kind: int) -> Value:
    return graph.input(name, kind, 2).op("Reshape", [-1, 1])


def _zeros(like: Value) -> Value:
    return like.graph.node("Expand", [np.float32(0), like.op("Shape")], 1)[0]


def add_rows(table: Value, indices: Value, rows: Value) -> Value:
    """Return the table with each of `rows` added to the row at its index."""
    return table.op("ScatterND", indices.op("Reshape", [-1, 1]), rows, reduction="add")
