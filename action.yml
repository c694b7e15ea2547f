name: drift
description: Check APIs and provider schemas against committed snapshots, and name the lines that a change will crash.
branding: {icon: activity, color: red}

inputs:
  config:
    description: The configuration file. By default drift.yaml, then configs/drift.yaml.
  working-directory:
    description: The folder to run in.
    default: .
  probes:
    description: The probes to run, separated by spaces. By default all.
  source:
    description: The provider's Go module, if the configuration does not name it.
  fail-on:
    description: The lowest severity that fails the job; breaking, warning, info or never.
  slack-webhook-url:
    description: An incoming webhook, if the configuration does not name one.
  notify:
    description: Whether to alert in Slack. auto does if a webhook is given here, or SLACK_WEBHOOK_URL or SLACK_BOT_TOKEN is set.
    default: auto
  memory-key:
    description: Keeps the alert memory apart from that of other uses in the same job.
    default: default
  shard:
    description: Run only this part of the probes, such as 2/5, and send no alert.
  merge:
    description: A folder with the shards' JSON reports, to merge instead of running probes.
  base:
    description: A commit to hold the checkout against, such as HEAD^ of a pull request. It runs drift gate instead of the probes, and sends no alert.
  pull-request:
    description: true keeps one pull request that accepts the changes.
    default: "false"
  issue:
    description: true keeps one tracking issue, and closes it when all is clean.
    default: "false"
  github-token:
    description: The token for the pull request and the issue.
    default: ${{ github.token }}

outputs:
  breaking:
    description: The number of breaking findings.
    value: ${{ steps.check.outputs.breaking }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  info:
    description: The number of other findings.
    value: ${{ steps.check.outputs.info }}
  errors:
    description: The number of things that could not be checked.
    value: ${{ steps.check.outputs.errors }}
  exit-status:
    description: drift's exit status.
    value: ${{ steps.check.outputs.exit-status }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.json }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.check.outputs.markdown }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.check.outputs.html }}

runs:
  using: composite
  steps:
    - name: Note the job's Go
      id: job-go
      shell: bash
      run: |
        echo "root=$(GOTOOLCHAIN=local go env GOROOT 2>/dev/null)" >>"$GITHUB_OUTPUT"
        echo "toolchain=${GOTOOLCHAIN:-}" >>"$GITHUB_OUTPUT"

    - uses: actions/setup-go@v7
      with:
        go-version: stable
        cache: false

    - name: Identify this drift
      id: drift
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/identify.sh"

    - name: Restore the built drift
      id: built
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/drift/bin
        key: driftbin-${{ runner.os }}-${{ runner.arch }}-${{ steps.drift.outputs.digest }}

    - name: Build drift
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        DIGEST: ${{ steps.drift.outputs.digest }}
        JOB_GOROOT: ${{ steps.job-go.outputs.root }}
        JOB_GOTOOLCHAIN: ${{ steps.job-go.outputs.toolchain }}
        # The job's settings are for its own module. An empty value would fall back to `go env -w`.
        GOFLAGS: -mod=readonly
        GO111MODULE: "on"
        GOTOOLCHAIN: auto
        GOWORK: "off"

    # Before the check, which runs the repository's own code.
    - name: Save the built drift
      if: steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/drift/bin
        key: driftbin-${{ runner.os }}-${{ runner.arch }}-${{ steps.drift.outputs.digest }}

    - name: Restore the alert memory
      if: inputs.shard == '' && inputs.base == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/drift/memory-${{ inputs.memory-key }}
        key: drift-${{ github.job }}-${{ inputs.memory-key }}--${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: drift-${{ github.job }}-${{ inputs.memory-key }}--

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PROBES: ${{ inputs.probes }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SLACK_WEBHOOK_URL: ${{ inputs.slack-webhook-url }}
        INPUT_NOTIFY: ${{ inputs.notify }}
        INPUT_MEMORY_KEY: ${{ inputs.memory-key }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_BASE: ${{ inputs.base }}

    - name: Save the alert memory
      if: always() && steps.check.outputs.notified == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/drift/memory-${{ inputs.memory-key }}
        key: drift-${{ github.job }}-${{ inputs.memory-key }}--${{ github.run_id }}-${{ github.run_attempt }}

    - name: Keep the pull request and the issue
      if: inputs.shard == '' && inputs.base == '' && (inputs.pull-request == 'true' || inputs.issue == 'true')
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/publish.sh"
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PROBES: ${{ inputs.probes }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_ISSUE: ${{ inputs.issue }}
        REPORT: ${{ steps.check.outputs.markdown }}
        BREAKING: ${{ steps.check.outputs.breaking }}
        WARNINGS: ${{ steps.check.outputs.warnings }}
        ERRORS: ${{ steps.check.outputs.errors }}

    - name: Pass or fail
      shell: bash
      run: exit "$STATUS"
      env:
        STATUS: ${{ steps.check.outputs.exit-status }}
