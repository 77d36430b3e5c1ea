#!/bin/sh
# install.sh FOLDER VERSION: a virtual environment with that release of monoprop.
set -eu
python3 -m venv "$1"
"$1/bin/pip" install --quiet --only-binary :all: "monoprop==$2" pytest pytest-benchmark
