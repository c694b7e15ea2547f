#!/usr/bin/env bash
# Keeps one tracking issue, and one pull request that accepts the changes, in
# step with the latest report.
set -euo pipefail

branch=drift/accept
issue_title="drift: the APIs have changed, or cannot be checked"
changes=$((BREAKING + WARNINGS))

# git, with github-token in place of whatever the checkout left. The
# environment keeps the token out of the arguments and the repository.
remote_git() (
  if [ -n "${GH_TOKEN:-}" ]; then
    key=http.${GITHUB_SERVER_URL:-https://github.com}/.extraheader
    credentials=$(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\r\n')
    n=${GIT_CONFIG_COUNT:-0}
    # The empty value drops the earlier headers.
    export "GIT_CONFIG_KEY_$n=$key" "GIT_CONFIG_VALUE_$n=" GIT_CONFIG_COUNT=$((n + 2)) \
      "GIT_CONFIG_KEY_$((n + 1))=$key" "GIT_CONFIG_VALUE_$((n + 1))=AUTHORIZATION: basic $credentials"
  fi
  git "$@"
)

# Not every event names the default branch.
default_branch() {
  local name=${DEFAULT_BRANCH:-}
  if [ -z "$name" ] && [ "${GITHUB_EVENT_NAME:-}" = schedule ]; then
    name=${GITHUB_REF_NAME:-}
  fi
  [ -n "$name" ] || name=$(remote_git ls-remote --symref origin HEAD | sed -n 's|^ref: refs/heads/\(.*\)[[:space:]]HEAD$|\1|p') || return 1
  echo "${name:-main}"
}

# A job on the default branch may still have checked out, or made, other commits.
head_is_in_base() {
  local tip
  tip=$(remote_git ls-remote origin "refs/heads/$base") || exit
  [ -n "$tip" ] || return 0 # there is no such branch to carry anything to
  remote_git fetch --quiet --no-tags origin "refs/heads/$base" || exit
  git merge-base --is-ancestor HEAD FETCH_HEAD
}

keep_issue() {
  local number
  number=$(TITLE=$issue_title gh issue list --state open --limit 1000 --json number,title \
    --jq 'map(select(.title == env.TITLE)) | .[0].number // empty')
  if [ $((changes + ERRORS)) -eq 0 ]; then
    [ -z "$number" ] || gh issue close "$number" --comment "Everything was checked, and matches its snapshot."
  elif [ -n "$number" ]; then
    gh issue edit "$number" --body-file "$REPORT"
  else
    gh issue create --title "$issue_title" --body-file "$REPORT"
  fi
}

# Prints a commit of the new snapshots, or nothing if they are as before. The
# job's own branch, index and files are left as they were.
commit_snapshots() {
  local probes counts snapshots scratch tree
  read -r -d '' -a probes <<<"$INPUT_PROBES" || true
  # A probe that fails keeps its snapshot, and the others are still accepted.
  counts=$(DRIFT_CONFIG=${INPUT_CONFIG:-${DRIFT_CONFIG:-}} "$RUNNER_TEMP/drift/bin/drift" record --format counts -- ${probes[@]+"${probes[@]}"}) || true
  snapshots=$(sed -n 's/^snapshots=//p' <<<"$counts")
  [ -n "$snapshots" ] || return 1
  scratch=$(mktemp -d)
  tree=$(export GIT_INDEX_FILE=$scratch/index && git read-tree HEAD && git add -- "$snapshots" && git write-tree) || return 1
  git checkout --quiet -- "$snapshots"
  if [ "$tree" != "$(git rev-parse 'HEAD^{tree}')" ]; then
    git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
      commit-tree "$tree" -p HEAD -m "Accept the changes that drift found"
  fi
}

keep_pull_request() {
  local number commit
  if ! head_is_in_base; then
    echo "::notice title=drift::The checkout has commits that $base lacks, so the pull request is left as it is."
    return
  fi
  number=$(gh pr list --head "$branch" --state open --json number,isCrossRepository \
    --jq 'map(select(.isCrossRepository | not)) | .[0].number // empty')
  if [ "$changes" -eq 0 ]; then
    [ -z "$number" ] || [ "$ERRORS" -gt 0 ] || gh pr close "$number" --comment "There is nothing left to accept."
    return
  fi
  commit=$(commit_snapshots)
  [ -n "$commit" ] || return 0
  remote_git push --quiet --force origin "$commit:refs/heads/$branch"
  if [ -n "$number" ]; then
    gh pr edit "$number" --body-file "$REPORT"
  else
    gh pr create --base "$base" --head "$branch" --title "Accept the changes that drift found" --body-file "$REPORT"
  fi
}

base=$(default_branch)
if [ "${GITHUB_REF:-refs/heads/$base}" != "refs/heads/$base" ]; then
  echo "::notice title=drift::Only a run on $base keeps the pull request and the issue."
  exit 0
fi
[ "$INPUT_ISSUE" != true ] || keep_issue
[ "$INPUT_PULL_REQUEST" != true ] || keep_pull_request
