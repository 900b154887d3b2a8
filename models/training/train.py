"""Fine-tunes the reader, and keeps its weights in TEXTS/reader.pt. models/reader.md says what the folders hold."""

import argparse
import copy
import itertools
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from torch.nn import functional

from data import KINDS, Example, emotions_of, examples, outputs_of
from network import Reader, encode, input_of, padded
from quantise import read_onnx
from vocabulary import vocabulary

SEED = 1
BATCH = 32
RATE = 1.6e-4
HEAD_RATE = 1.5e-3
WARM_UP_STEPS = 60
# The rate has halved by this step. It does not depend on the last step, so a run can be stopped anywhere.
HALF_RATE_STEP = 1500
# What is kept is an average of the weights over about this share of the steps so far, which evens out their noise.
AVERAGED_SHARE = 0.15
# Each output's share of the loss, where it is not 1. The product leans most on these.
EMPHASIS = {"lasting": 8.0, "pushback": 4.0, "durable": 2.0, "fault": 2.0, "reversal": 2.0, "upset": 1.5}
EMPHASIS |= dict.fromkeys(KINDS.values(), 0.5)
# A GoEmotions label with more comments than this is sampled down to it in each epoch.
COMMENTS_A_LABEL = 900
# Even the plainest unlabelled passage is seen in this share of the epochs.
LEAST_SHARE = 0.08
# Leaving tokens out keeps the model from knowing a long text by a name in it. A short one cannot spare any.
LEFT_OUT_SHARE = 0.1
FEWEST_TO_THIN = 28


def shares_of(rows: list[Example], emotions: list[str]) -> list[float]:
    """How often each example is seen in an epoch. Negatives take turns, unless their words make them look durable."""
    counts = {name: sum(row.targets[name] for row in rows if row.source == "goemotions") for name in emotions}
    passages = [row for row in rows if row.source == "passages"]
    words = TfidfVectorizer(min_df=3, sublinear_tf=True).fit_transform(map(input_of, passages))
    durable = [row.targets["durable"] > 0 for row in passages]
    guesses = cross_val_predict(LogisticRegression(C=2), words, durable, cv=3, method="predict_proba")[:, 1]
    looks = {row.text: float(guess) for row, guess in zip(passages, guesses, strict=True)}

    def share(row: Example) -> float:
        if row.source == "goemotions":
            return min(1, COMMENTS_A_LABEL / min(counts[name] for name in emotions if row.targets[name]))
        if row.source == "passages":
            labelled = any(value for name, value in row.targets.items() if name not in ("quoted", "lasting"))
            return 0.6 if labelled else min(1, LEAST_SHARE + 1.5 * looks[row.text])
        if row.source == "prompts":
            return 1.5 if row.targets.get("pushback") or row.targets.get("fault") else 0.6
        if row.source == "comments":
            return 0.7 if row.targets["upset"] else 0.15
        return 1

    return [share(row) for row in rows]


def batches_of(tokens: list[list[int]], shares: list[float]) -> Iterator[list[int]]:
    """Epoch after epoch, in batches of like length."""
    while True:
        drawn = [index for index, share in enumerate(shares) for _ in range(int(share + random.random()))]
        drawn.sort(key=lambda index: len(tokens[index]) + 2 * random.random())
        batches = [drawn[start : start + BATCH] for start in range(0, len(drawn), BATCH)]
        random.shuffle(batches)
        print(f"an epoch of {len(batches)} steps, {sum(len(tokens[index]) for index in drawn)} tokens", flush=True)
        yield from batches


def thinned(tokens: list[int]) -> list[int]:
    """The first two tokens and the last are not the text's."""
    if len(tokens) < FEWEST_TO_THIN:
        return tokens
    kept = sorted(random.sample(range(2, len(tokens) - 1), round((len(tokens) - 3) * (1 - LEFT_OUT_SHARE))))
    return [*tokens[:2], *(tokens[at] for at in kept), tokens[-1]]


def go_on_from(folder: Path, model: Reader, outputs: list[str]) -> None:
    """Takes over an exported reader's layers, and its outputs of the same names."""
    values, matrices = read_onnx(folder / "reader.onnx")
    linears = [part for part in model.layers.modules() if isinstance(part, torch.nn.Linear)]
    for linear, matrix in zip(linears, matrices, strict=True):
        linear.weight.data = matrix.T.contiguous()
    model.load_state_dict({name: value for name, value in values.items() if name.startswith("layers.")}, strict=False)
    for at, name in enumerate(json.loads((folder / "reader.json").read_text())["outputs"]):
        model.head.weight.data[outputs.index(name)] = values["head.weight_Transposed"][:, at]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "texts"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--start", type=Path, help="a folder with an exported reader to go on from")
    options = parser.parse_args()
    random.seed(SEED)
    torch.manual_seed(SEED)
    torch.set_num_threads(1)

    outputs = outputs_of(options.data)
    rows = [row for row in examples(options.data, options.texts) if not row.held_out and row.targets]
    tokenizer, words = vocabulary()
    tokenizer.save(str(options.texts / "reader-tokenizer.json"), pretty=False)
    tokens, shares = encode(tokenizer, rows), shares_of(rows, emotions_of(options.data))
    known = torch.tensor([[row.targets.get(name, -1.0) for name in outputs] for row in rows])
    targets, weights = known.clamp(min=0), (known >= 0) * torch.tensor([EMPHASIS.get(name, 1.0) for name in outputs])
    for index, row in enumerate(rows):
        if row.source == "passages":
            # Makes up in part for being seen seldom. Making up in full would be noisy.
            weights[index] /= shares[index] ** 0.5

    model = Reader(words, len(outputs))
    # Starting from the base rates spares the first steps from learning that most labels are rare.
    model.head.bias.data = torch.logit(targets.sum(0) / (known >= 0).sum(0))
    if options.start:
        go_on_from(options.start, model, outputs)
    average = copy.deepcopy(model).requires_grad_(False)
    body = [value for value in model.layers.parameters() if value.requires_grad]
    groups = [{"params": body, "lr": RATE}, {"params": list(model.head.parameters()), "lr": HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / WARM_UP_STEPS) / (1 + step / HALF_RATE_STEP)
    )
    start, total = time.monotonic(), 0.0
    for step, batch in enumerate(itertools.islice(batches_of(tokens, shares), options.steps), 1):
        logits = model(*padded([thinned(tokens[index]) for index in batch]))
        loss = functional.binary_cross_entropy_with_logits(logits, targets[batch], weights[batch], reduction="sum")
        torch.autograd.backward(loss / BATCH)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        total += loss.item() / BATCH
        if step % 10 == 0:
            for kept, value in zip(average.parameters(), model.parameters(), strict=True):
                kept.lerp_(value.detach(), min(1, 10 / (AVERAGED_SHARE * step)))
        if step % 100 == 0:
            torch.save(average.state_dict(), options.texts / "reader.part")
            (options.texts / "reader.part").replace(options.texts / "reader.pt")
            print(f"step {step}, loss {total / 100:.3f}, {time.monotonic() - start:.0f} s", flush=True)
            total = 0.0


if __name__ == "__main__":
    main()
