"""Fits the logistic models of models/weights.json to the tables in weights/. Usage: weights.py MODELS"""

import csv
import json
import sys
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

Numbers: TypeAlias = NDArray[np.float64]

TABLES = Path(__file__).parent / "weights"
# The columns before the signals.
LEADING = ("project", "label", "weight")
# A column's name starts with the sign that its weight must have. So few cases would otherwise teach accidents.
BOUNDS = {"+": (0, None), "-": (None, 0)}
# The spread of a flag that is set half of the time. A rare one would otherwise get a large weight from a few cases.
FLAG_SPREAD = 0.5
PENALTY = 10


def solve(signals: Numbers, labels: Numbers, weights: Numbers, names: list[str]) -> Numbers:
    """The bias, then a weight for each signal."""
    terms = np.column_stack([np.ones(len(labels)), signals])
    spreads = np.where(np.isin(signals, (0, 1)).all(axis=0), FLAG_SPREAD, signals.std(axis=0))
    penalties = PENALTY * np.append(0, spreads**2)

    def loss(fitted: Numbers) -> tuple[float, Numbers]:
        sums = terms @ fitted
        value = weights @ (np.logaddexp(0, sums) - labels * sums) + penalties @ fitted**2 / 2
        return value, terms.T @ (weights * (expit(sums) - labels)) + penalties * fitted

    bounds = [(None, None), *(BOUNDS[name[0]] for name in names)]
    return np.asarray(minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B").x)


def fit(table: Path) -> dict[str, float]:
    with table.open() as file:
        header, *rows = csv.reader(file, delimiter="\t")
    names = header[len(LEADING) :]
    projects = np.array([row[0] for row in rows])
    numbers = np.array([[float(cell or 0) for cell in row[1:]] for row in rows])
    labels, weights, signals = numbers[:, 0], numbers[:, 1], numbers[:, 2:]
    unseen = np.zeros(len(rows))
    for project in set(projects):
        own = projects == project
        bias, *fitted = solve(signals[~own], labels[~own], weights[~own], names)
        unseen[own] = bias + signals[own] @ fitted
    print(f"{table.stem}: {len(rows)} cases, area under the ROC curve {roc_auc_score(labels == 1, unseen):.2f}")
    named = zip(("bias", *(name[1:] for name in names)), solve(signals, labels, weights, names).round(2), strict=True)
    return {name: float(weight) for name, weight in named if weight}


def main(models: Path) -> None:
    fitted = {table.stem: fit(table) for table in sorted(TABLES.glob("*.tsv"))}
    (models / "weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
