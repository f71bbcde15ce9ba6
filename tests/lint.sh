#!/bin/bash
# Runs every lint check on the files in git. It needs the build that ./bootstrap makes.
set -u -o pipefail
cd "$(dirname "$0")/.." || exit
build=build/openmpi
status=0

failed() {
    echo "lint: $1 failed"
    status=1
}

git ls-files '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror || failed clang-format
git ls-files bootstrap .ci/run tools/viewer/install-packages '*.sh' '*.pbs' '*.slurm' |
    xargs shellcheck || failed shellcheck
git ls-files '*.py' | xargs /usr/bin/python3 -m flake8 || failed flake8
/usr/bin/python3 -m mypy --strict --cache-dir "$build/mypy" wrappers/*.py || failed mypy
(cd tools/viewer && npm ci --silent && npm run --silent lint) || failed "tsc, ESLint or Prettier"

read -ra flags <<<"$(make -s -C "$build" print-lint-flags)"
git ls-files '*.c' '*.cpp' | xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
    sed '/ generated\.$/d' || failed clang-tidy
exit $status
