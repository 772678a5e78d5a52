#!/usr/bin/env bash
# Installs the Python package as a user would, and lints, type-checks and tests it. It needs `npm ci`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

venv=../.cache/python
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check '.[checks]'
export PYTHONDONTWRITEBYTECODE=1
"$venv/bin/ruff" check --no-cache
"$venv/bin/ruff" format --no-cache --check
"$venv/bin/mypy" --cache-dir "$venv/mypy" whiskrank benchmark.py
"$venv/bin/pytest" -q -rs -p no:cacheprovider
