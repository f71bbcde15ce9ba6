#!/bin/bash
# Runs every lint check on the files in git. It needs the build that ./bootstrap makes.
set -u
cd "$(dirname "$0")/.." || exit
build=build/openmpi
status=0

check() {
    echo "lint: $1"
    "$@" || status=1
}

clang_tidy() {
    local flags
    read -ra flags <<<"$(make -s -C $build print-lint-flags)"
    git ls-files '*.c' '*.cpp' | xargs -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${flags[@]}" 2>&1 |
        grep -v ' generated\.$'
    return "${PIPESTATUS[1]}"
}

lint_viewer() {
    (cd tools/viewer && npm ci --silent && npm run --silent lint)
}

mapfile -t c_files < <(git ls-files '*.c' '*.h' '*.cpp')
mapfile -t scripts < <(git ls-files bootstrap .ci/run tools/viewer/install-packages '*.sh' '*.pbs' '*.slurm')
mapfile -t python_files < <(git ls-files '*.py')
check clang-format --dry-run --Werror "${c_files[@]}"
check shellcheck "${scripts[@]}"
check /usr/bin/python3 -m flake8 "${python_files[@]}"
check /usr/bin/python3 -m mypy --strict --cache-dir $build/mypy wrappers/*.py
check lint_viewer
check clang_tidy
exit $status
