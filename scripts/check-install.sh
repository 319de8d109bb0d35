#!/bin/sh
# Installs dnlg as a user would, with no extras and away from the clone, and tries it.
# Usage: check-install.sh wheel|sdist|git [PYTHON]      PYTHON must have `build`. git takes the last commit.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
python=${2:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

case $1 in
wheel | sdist)
    "$python" -m build "--$1" --outdir "$work/dist" "$root" >"$work/build.log" 2>&1 ||
        { cat "$work/build.log" >&2; exit 1; }
    source=$(echo "$work"/dist/*) ;;
git) source="git+file://$root" ;;
*) echo "Choose wheel, sdist or git." >&2; exit 2 ;;
esac
"$python" -m venv "$work/env"
cd "$work"
PATH=$work/env/bin:$PATH
# Nothing may need a compiler. wordninja is plain Python, but has no wheel.
CC=false CXX=false pip install --quiet --disable-pip-version-check --no-compile \
    --only-binary :all: --no-binary wordninja,dnlg --constraint "$root/constraints.txt" "$source"

dnlg --version
dnlg demo --cache cache
cp "$root"/examples/boardgames/*.csv .
dnlg train train.csv --model model --cache cache
dnlg generate new.csv --model model --out out --cache cache
dnlg export out texts.txt
test "$(grep -c game texts.txt)" = 50

# A missing extra is a usage error that gives the command.
status=0
dnlg generate new.csv --model model --out spark --engine spark --cache cache 2>error.txt || status=$?
test $status = 2
grep "pip install.*pyspark" error.txt
status=0
dnlg train train.csv --model model --lm train.csv --cache cache 2>error.txt || status=$?
test $status = 2
grep "pip install.*kenlm" error.txt
echo "The $1 installs and works."
