#!/bin/bash
# Runs a unit test for Automake's TAP driver. cmocka reports a skip as "not ok", which would count
# as a failure, and without a reason; the test prints that first, as "skipped: REASON".
set -o pipefail
"$@" | awk '
    sub(/^skipped/, "") { reason = $0; next }
    /^(not )?ok [0-9]+ .*SKIP/ { sub(/^not /, ""); $0 = $0 reason; reason = "" }
    { print }'
