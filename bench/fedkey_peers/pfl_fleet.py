"""pfl's simulator in one process: FedAdam, and no evaluation after the first round."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch
from pfl.aggregate.simulate import SimulatedBackend
from pfl.aggregate.weighting import WeightByDatapoints
from pfl.algorithm import FederatedAveraging, NNAlgorithmParams
from pfl.callback.base import TrainingProcessCallback
from pfl.data.dataset import Dataset
from pfl.data.federated_dataset import FederatedDataset
from pfl.hyperparam import NNTrainHyperParams
from pfl.metrics import Metrics, Weighted
from pfl.model.pytorch import PyTorchModel

from fedkey_peers.eager import Batch, Eager, bfloat16_is_faster, read_batches, tokens_in
from fedkey_peers.turns import Turns, batches_file, job


class _Model(Eager):
    tokens = 0  # in this round

    def metrics(self, **batch: torch.Tensor) -> dict[str, Weighted]:
        return {"tokens": Weighted.from_unweighted(tokens_in([batch]))}


class _Device(Dataset):
    def __init__(self, model: _Model, batches: list[Batch]) -> None:
        super().__init__(batches)
        self._tokens = tokens_in(batches)
        model.tokens += self._tokens
        model.begin()

    def __len__(self) -> int:
        return self._tokens

    def iter(self, batch_size: int | None) -> Any:
        return self.raw_data


class _Pause(TrainingProcessCallback):
    def __init__(self, turns: Turns, model: _Model) -> None:
        self._turns, self._model = turns, model

    def after_central_iteration(self, *_: Any, **__: Any) -> tuple[bool, Metrics]:
        tokens, self._model.tokens = self._model.tokens, 0
        return not self._turns.pause(
            {"tokens": tokens, "bfloat16": self._model.autocasts}
        ), Metrics()


def main(folder: Path) -> None:
    turns, settings, model = Turns(), job(folder), _Model(folder, bfloat16_is_faster(folder))
    rounds, devices, adam = settings["rounds"], settings["devices"], settings["adam"]
    order = product(range(1, rounds + 1), range(devices))
    data = FederatedDataset(
        lambda name: _Device(model, read_batches(folder / name)), lambda: batches_file(*next(order))
    )
    central = torch.optim.Adam(
        model.parameters(), adam["rate"], tuple(adam["betas"]), adam["epsilon"], fused=True
    )
    local = NNTrainHyperParams(
        local_batch_size=None,
        local_num_epochs=1,
        local_learning_rate=settings["rate"],
        local_max_grad_norm=settings["norm"],
    )
    if turns.pause({}):
        FederatedAveraging().run(
            NNAlgorithmParams(rounds, rounds, devices, None),
            SimulatedBackend(data, None, [WeightByDatapoints()]),
            PyTorchModel(model, partial(torch.optim.SGD, fused=True), central),
            local,
            callbacks=[_Pause(turns, model)],
            send_metrics_to_platform=False,
        )
