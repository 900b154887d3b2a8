"""Calibrates the weights that train.py left in TEXTS, and writes the reader's three files to OUT."""

import argparse
import hashlib
import json
import shutil
from pathlib import Path

import torch
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

from data import FLAG_OUTPUTS, KINDS, Example, examples, outputs_of
from network import MAX_TOKENS, Reader, encode, padded
from quantise import write_onnx
from score import Numbers, best_threshold, column, upset_threshold

BATCH = 32
# These are only compared, or have too few held-out cases to set a threshold by.
UNSHIFTED = [*KINDS.values(), "lasting", "general", "fault", "persists"]


def expected_grade(grades: Numbers, logits: Numbers) -> tuple[float, float]:
    """The scale and shift that turn a logit into the mean grade of the passages that have it."""
    twice, sides = [[logit] for logit in logits] * 2, [1] * len(logits) + [0] * len(logits)
    fit = LogisticRegression().fit(twice, sides, [*grades, *(1 - grades)])
    return float(fit.coef_[0, 0]), float(fit.intercept_[0])


def calibrate(model: Reader, tokenizer: Tokenizer, held: list[Example], outputs: list[str]) -> None:
    """Shifts each bias, so that an output's best threshold on the held-out examples is a chance of 0.5."""
    pairs = sorted(zip(encode(tokenizer, held), held, strict=True), key=lambda pair: len(pair[0]))
    tokens, rows = [ids for ids, _ in pairs], [row for _, row in pairs]
    logits = torch.cat([model(*padded(tokens[at : at + BATCH])) for at in range(0, len(rows), BATCH)]).numpy()
    sources = dict.fromkeys(["durable", *FLAG_OUTPUTS], "passages") | {"pushback": "prompts", "upset": "prompts"}
    for index, name in enumerate(outputs):
        if name in UNSHIFTED:
            continue
        truth, scores = column(rows, logits[:, index], sources.get(name, "goemotions"), name)
        if name == "durable":
            scale, shift = expected_grade(truth, scores)
            model.head.weight[index] *= scale
            model.head.bias[index] = model.head.bias[index] * scale + shift
        else:
            model.head.bias[index] -= (upset_threshold if name == "upset" else best_threshold)(truth, scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "texts", "out"):
        parser.add_argument(folder, type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    outputs, state = outputs_of(options.data), torch.load(options.texts / "reader.pt")
    model = Reader(state["words.weight"], len(outputs)).eval()
    model.load_state_dict(state)
    tokenizer = Tokenizer.from_file(shutil.copy(str(options.texts / "reader-tokenizer.json"), str(options.out)))
    calibrate(model, tokenizer, [row for row in examples(options.data, options.texts) if row.held_out], outputs)
    weights = options.out / "reader.onnx"
    write_onnx(model, ["input_ids"], weights)
    about = {"sha256": hashlib.sha256(weights.read_bytes()).hexdigest(), "maxTokens": MAX_TOKENS, "outputs": outputs}
    (options.out / "reader.json").write_text(json.dumps(about, indent=2) + "\n")


if __name__ == "__main__":
    main()
