"""Learns the word weights that spare the reader most narration. Usage: skim.py TEXTS MODELS"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from data import Example, passages

# The share of useful passages, among those held out, that must still reach the reader.
RECALL = 0.96
USEFUL = 0.75
# A word that fewer projects use is one project's name for something.
FEWEST_PROJECTS = 5


def signals_of(example: Example) -> dict[str, float]:
    """As in src/features/facts/skim.ts."""
    text = example.text
    words = dict.fromkeys(re.findall(r"[a-z][a-z']*|[^\w\s]", text.lower(), re.ASCII), 1.0)
    first = re.match(r"\W*([a-z']*)", text.lower(), re.ASCII)
    return words | {f"^{first[1] if first else ''}": 1, f"_{example.voice}": 1, "_length": math.log(len(text) / 150)}


def main(texts: Path, models: Path) -> None:
    examples = [example for example in passages(texts / "passages.jsonl") if example.voice != "user"]
    examples = [example for example in examples if "durable" in example.targets]
    vectorizer = DictVectorizer()
    used = {(example.project, name) for example in examples for name in signals_of(example)}
    projects = Counter(name for _, name in used)
    vectorizer.fit([{name: 1 for name, count in projects.items() if count >= FEWEST_PROJECTS}])
    signals = vectorizer.transform(map(signals_of, examples))
    signals.indices, signals.indptr = signals.indices.astype(np.int32), signals.indptr.astype(np.int32)
    grades = np.array([example.targets["durable"] for example in examples])
    held = np.array([example.held_out for example in examples])
    model = LogisticRegression(C=0.1, max_iter=500).fit(signals[~held], grades[~held] > 0)
    model.coef_[abs(model.coef_) < 0.05] = 0
    scores = model.decision_function(signals[held])
    least = np.quantile(scores[grades[held] >= USEFUL], 1 - RECALL)
    print(f"Of {held.sum()} held-out passages, {(scores >= least).mean():.0%} are read.")
    names = vectorizer.get_feature_names_out()
    weights = {name: round(weight, 2) for name, weight in zip(names, model.coef_[0], strict=True) if weight}
    weights["_bias"] = round(model.intercept_[0] - least, 2)
    (models / "skim.json").write_text(json.dumps([*weights.items()], separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
