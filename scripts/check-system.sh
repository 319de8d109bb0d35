#!/bin/sh
# Names every missing system package at once, before pip spends minutes finding the first.
# Usage: check-system.sh [PYTHON] [extras]      Only the extras need a compiler, for KenLM.

python=${1:-python3}
extras=${2:-}
status=0

has() { command -v "$1" >/dev/null 2>&1; }
python_runs() { "$python" -c "$1" >/dev/null 2>&1; }

# Usage: missing WHAT APT_PACKAGE DNF_PACKAGE MACOS_COMMAND
missing() {
    if has dnf; then
        install="sudo dnf install $3"
    elif [ "$(uname 2>/dev/null)" = Darwin ]; then
        install=$4
    else
        install="sudo apt-get install $2"
    fi
    echo "Missing: $1. Install it with: $install" >&2
    status=2
}

if python_runs 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
    python_runs 'import ensurepip, venv' ||
        missing "Python's venv module" "python$version-venv" "python$version" "brew install python@$version"
    [ -z "$extras" ] || python_runs 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' ||
        missing "Python's headers, to build kenlm" "python$version-dev" "python$version-devel" \
            "brew install python@$version"
else
    missing "Python 3.11 or newer" "python3.11 python3.11-venv python3.11-dev" \
        "python3.11 python3.11-devel" "brew install python@3.11"
    echo "  '$python' is older or absent. Name another with: make PYTHON=python3.11" >&2
fi
if [ -n "$extras" ]; then
    compiler=${CXX:-c++}
    has "${compiler%% *}" || missing "a C++ compiler, to build kenlm" g++ gcc-c++ "xcode-select --install"
    has cmake || missing "cmake, to build kenlm" cmake cmake "brew install cmake"
fi
has java || echo "Note: Java is not installed. Only Spark needs it." >&2

exit $status
