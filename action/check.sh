#!/usr/bin/env bash
# Runs drift, and hands its reports to GitHub. It succeeds whatever drift finds,
# so that the steps after it run; the action's last step passes or fails.
set -euo pipefail

reports=$(mktemp -d "$RUNNER_TEMP/drift/reports-XXXXXX")
memory=$RUNNER_TEMP/drift/memory-$INPUT_MEMORY_KEY
mkdir -p "$memory"

# drift takes an empty variable for unset.
export DRIFT_CONFIG=${INPUT_CONFIG:-${DRIFT_CONFIG:-}}
export DRIFT_SOURCE=${INPUT_SOURCE:-${DRIFT_SOURCE:-}}
export DRIFT_FAIL_ON=${INPUT_FAIL_ON:-${DRIFT_FAIL_ON:-}}
export DRIFT_SLACK_WEBHOOK_URL=${INPUT_SLACK_WEBHOOK_URL:-${DRIFT_SLACK_WEBHOOK_URL:-}}

flags=()
[ -n "${INPUT_BASE:-}" ] || flags+=(--memory "$memory/memory.json")
for output in json=report.json markdown=report.md sarif=report.sarif html=report.html github=annotations counts=counts; do
  flags+=(--output "${output%=*}=$reports/${output#*=}")
done

notify=$INPUT_NOTIFY
if [ "$notify" = auto ] && [ -n "$DRIFT_SLACK_WEBHOOK_URL${SLACK_WEBHOOK_URL:-}${SLACK_BOT_TOKEN:-}" ]; then
  notify=true
fi
if [ -n "${INPUT_BASE:-}" ]; then
  notify=false
elif [ -n "$INPUT_SHARD" ]; then
  notify=false
  flags+=(--shard "$INPUT_SHARD")
elif [ "$notify" = true ]; then
  flags+=(--notify)
fi

# Said first, so that the memory is saved also if this step is killed.
echo "notified=$notify" >>"$GITHUB_OUTPUT"

arguments=()
if [ -n "${INPUT_BASE:-}" ]; then
  command=gate
  arguments=("$INPUT_BASE")
elif [ -n "$INPUT_MERGE" ]; then
  command=merge
  while IFS= read -r -d '' file; do arguments+=("$file"); done < <(find "$INPUT_MERGE" -name '*.json' -print0)
  # If every shard died, drift must still run, to say so.
  [ ${#arguments[@]} -gt 0 ] || arguments=("$INPUT_MERGE/report.json")
else
  command=check
  read -r -d '' -a arguments <<<"$INPUT_PROBES" || true
fi

# GitHub passes a secret that does not exist as an empty variable, which some SDKs take for a setting.
for name in $(compgen -e); do
  [ -n "${!name}" ] || export -n "${name?}"
done

status=0
"$RUNNER_TEMP/drift/bin/drift" "$command" "${flags[@]}" -- ${arguments[@]+"${arguments[@]}"} || status=$?

cat "$reports/annotations"
cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
{
  cat "$reports/counts"
  echo "exit-status=$status"
  echo "json=$reports/report.json"
  echo "markdown=$reports/report.md"
  echo "sarif=$reports/report.sarif"
  echo "html=$reports/report.html"
} >>"$GITHUB_OUTPUT"
