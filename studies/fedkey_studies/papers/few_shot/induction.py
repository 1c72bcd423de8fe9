"""An Induction Network (Geng et al. 2019): an encoder, dynamic routing and a relation module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fedkey_models.format.layout import Floats
from fedkey_studies.data.arsc import SHOTS
from fedkey_studies.models.encoder import PAD

WAYS, UNITS, ATTENTION, SLICES, ROUTINGS = 2, 32, 32, 32, 3
EMBEDDING_SPEED = 10  # the embedding is stored this much smaller, so Adam moves it faster
DROPPED = 0.25  # the share of a review's tokens that dropout removes in training


def squash(vectors: Tensor) -> Tensor:
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    shrunk: Tensor = vectors * length / (1 + length**2)
    return shrunk


class InductionNetwork(nn.Module):
    def __init__(self, embedding: Floats) -> None:
        super().__init__()
        width = 2 * UNITS
        self.embedding = nn.Parameter(torch.tensor(embedding / embedding.std() / EMBEDDING_SPEED))
        self.lstm = nn.LSTM(embedding.shape[1], UNITS, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(
            nn.Linear(width, ATTENTION), nn.Tanh(), nn.Linear(ATTENTION, 1)
        )
        self.transform = nn.Linear(width, width)
        self.labels = nn.Parameter(torch.randn(WAYS, width) / width**0.5)
        self.relation = nn.Parameter(torch.randn(width, SLICES * width) / width**0.5)
        self.score = nn.Linear(SLICES, 1)

    def forward(self, episodes: Tensor) -> Tensor:
        """Map tokens [B, WAYS * SHOTS + queries, T] to relation logits [B, queries, WAYS]."""
        texts = self.encode(episodes.flatten(0, 1)).view(*episodes.shape[:2], -1)
        classes = self.induce(texts[:, : WAYS * SHOTS].view(len(texts), WAYS, SHOTS, -1))
        # In some tasks two stars count as positive, so the shots alone may not show which class is
        # the positive one. A learnt vector for each label tells the network.
        slices = ((classes + self.labels) @ self.relation).view(len(texts), WAYS, SLICES, -1)
        relations = torch.einsum("bwsd,bqd->bqws", slices, texts[:, WAYS * SHOTS :])
        logits: Tensor = self.score(relations.relu()).squeeze(3)
        return logits

    def encode(self, tokens: Tensor) -> Tensor:
        kept = functional.dropout(torch.ones(*tokens.shape, 1), DROPPED, self.training)
        states: Tensor = self.lstm(
            EMBEDDING_SPEED * kept * functional.embedding(tokens, self.embedding)
        )[0]
        scores: Tensor = self.attention(states).masked_fill(
            (tokens == PAD).unsqueeze(2), -torch.inf
        )
        # Short vectors would all but vanish when they are squashed.
        return functional.layer_norm((scores.softmax(1) * states).sum(1), states.shape[2:])

    def induce(self, shots: Tensor) -> Tensor:
        """Map shots [B, WAYS, SHOTS, width] to a vector for each class, by dynamic routing."""
        votes = squash(self.transform(shots))
        agreement = torch.zeros_like(votes[..., :1])
        for _ in range(ROUTINGS):
            classes = squash((agreement.softmax(2) * votes).sum(2, keepdim=True))
            agreement = agreement + (votes * classes).sum(3, keepdim=True)
        return classes.squeeze(2)


def relation_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.mse_loss(logits.sigmoid(), functional.one_hot(targets, WAYS).float())
