#!/usr/bin/env bash
# Builds drift for this machine, unless the cache has brought it, and gives the later steps their own Go back.
set -euo pipefail

# These files take effect from the next step on, so the build still has the newest Go.
if [ -n "$JOB_GOROOT" ]; then
  echo "$JOB_GOROOT/bin" >>"${GITHUB_PATH:-/dev/null}"
  echo "GOTOOLCHAIN=$JOB_GOTOOLCHAIN" >>"${GITHUB_ENV:-/dev/null}"
fi

bin=$RUNNER_TEMP/drift/bin
if [ -n "${DIGEST:-}" ] && [ "$(cat "$bin/digest" 2>/dev/null)" = "$DIGEST" ] && "$bin/drift" --version >/dev/null 2>&1; then
  echo "Using the drift that an earlier run built."
  exit 0
fi

unset GOROOT GOOS GOARCH GOAMD64 GOARM GOARM64 GOEXPERIMENT GOFIPS140 CGO_ENABLED CC CGO_CFLAGS CGO_LDFLAGS
cd "$GITHUB_ACTION_PATH"
# `go env -w` may have named another target, which only a variable overrides.
GOOS=$(go env GOHOSTOS) GOARCH=$(go env GOHOSTARCH) go build -buildvcs=false -o "$bin/" ./cmd/drift
echo "${DIGEST:-}" >"$bin/digest"
