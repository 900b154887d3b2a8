#!/bin/sh
# Lints and type-checks the training scripts. It installs ruff and mypy, and none of the training libraries.
set -eu
cd "$(dirname "$0")/../models/training"
tools=../../node_modules/.cache/python-checks

[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
"$tools/bin/ruff" check .
"$tools/bin/ruff" format --check .
"$tools/bin/mypy" .
