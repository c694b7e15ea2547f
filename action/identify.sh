#!/usr/bin/env bash
# Names the action's own source by its content, since a branch such as main moves.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
files=$(find go.mod go.sum cmd internal -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort)
digest=$({ echo "$files" && tr '\n' '\0' <<<"$files" | xargs -0 cat; } | git hash-object --stdin)
echo "digest=$digest" >>"$GITHUB_OUTPUT"
