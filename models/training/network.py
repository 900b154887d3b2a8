"""The reader's network and its input."""

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel

from data import Example
from vocabulary import BASE

# Nineteen passages in twenty fit, and a prompt shows its stance at its start.
MAX_TOKENS = 96
ATTENTION_HEADS = 12
# The lowest layers need the least change, and leaving them alone makes training faster.
FROZEN_LAYERS = 1


def input_of(example: Example) -> str:
    """As `src/inference/reader.ts` forms it."""
    return f"{example.voice} {example.text}"


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Written out, because PyTorch's fused attention trains several times slower on a CPU."""
    query, key, value = (
        part.reshape(part.shape[0], part.shape[1], ATTENTION_HEADS, -1).transpose(1, 2) for part in (query, key, value)
    )
    scores = query @ key.transpose(2, 3) * int(key.shape[3]) ** -0.5
    if mask is not None:
        scores = scores.masked_fill(~mask[:, None, None, :], -1e4)
    mixed: Tensor = scores.softmax(3) @ value
    return mixed.transpose(1, 2).flatten(2)


class Reader(nn.Module):
    """The encoder with one logit for each output. Its last layer works on two pooled states alone, which is faster."""

    def __init__(self, words: Tensor, outputs: int) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(BASE)
        self.words = nn.Embedding(*words.shape, _weight=words)
        places = base.embeddings.position_embeddings.weight[:MAX_TOKENS]
        self.places = nn.Parameter(places + base.embeddings.token_type_embeddings.weight[0], requires_grad=False)
        self.norm = base.embeddings.LayerNorm
        self.layers = base.encoder.layer
        for frozen in (self.words, self.norm, self.layers[:FROZEN_LAYERS]):
            frozen.requires_grad_(False)
        self.head = nn.Linear(2 * base.config.hidden_size, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """Without a mask there is no padding, as in the exported model."""
        states = self.norm(self.words(ids) + self.places[: ids.shape[1]])
        for layer in self.layers:
            own, after, asking = layer.attention.self, layer.attention.output, states
            if layer is self.layers[-1]:
                mean = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1)[:, None]
                asking = torch.stack([states[:, 0], mean], 1)
            mixed = attend(own.query(asking), own.key(states), own.value(states), mask)
            states = after.LayerNorm(asking + after.dense(mixed))
            states = layer.output.LayerNorm(states + layer.output.dense(layer.intermediate(states)))
        logits: Tensor = self.head(states.flatten(1))
        return logits


def padded(rows: list[list[int]]) -> tuple[Tensor, Tensor]:
    width = max(map(len, rows))
    ids = torch.tensor([row + [0] * (width - len(row)) for row in rows])
    return ids, ids != 0


def encode(tokenizer: Tokenizer, examples: list[Example]) -> list[list[int]]:
    rows = (tokenizer.encode(input_of(example)[: 8 * MAX_TOKENS]).ids for example in examples)
    return [row if len(row) <= MAX_TOKENS else row[: MAX_TOKENS - 1] + row[-1:] for row in rows]
