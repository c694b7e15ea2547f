version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 20
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/internal/support/lint/rules.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 1
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        model-imports-nothing-of-ours:
          files: ["**/internal/schema/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/drift/drift/internal/support/ascii
            - github.com/drift/drift/internal/support/collect
            - github.com/drift/drift/internal/support/lazy
          deny:
            - {pkg: github.com/drift/drift, desc: everything else depends on the model}
        diffing-does-no-io:
          files:
            - "**/internal/accept/*.go"
            - "**/internal/diff/**"
            - "**/internal/rules/*.go"
            - "**/internal/schema/**"
            - "**/internal/traffic/route/*.go"
            - "!$test"
          deny:
            - {pkg: os, desc: diffing and judging do no I/O}
            - {pkg: github.com/drift/drift/internal/support/stream, desc: diffing and judging do no I/O}
            - {pkg: net/http, desc: diffing and judging do no I/O}
        trials-know-no-engine:
          files: ["**/internal/trial/*.go", "**/internal/recording/**", "**/internal/mutate/*.go", "!$test"]
          deny:
            - {pkg: github.com/hashicorp, desc: a provider is reached through provider.Driver}
            - {pkg: github.com/pulumi, desc: a provider is reached through provider.Driver}
            - {pkg: github.com/zclconf, desc: a provider is reached through provider.Driver}
            - {pkg: github.com/drift/drift/internal/provider/terraform, desc: use provider.Driver}
            - {pkg: github.com/drift/drift/internal/provider/pulumi, desc: use provider.Driver}
        replays-reach-no-api:
          files: ["**/internal/replay/*.go", "**/internal/trial/*.go", "**/internal/mutate/*.go", "!$test"]
          deny:
            - {pkg: net$, desc: only recording/live lets a provider reach its API}
            - {pkg: github.com/drift/drift/internal/proxy, desc: only recording/live lets a provider reach its API}
            - {pkg: github.com/drift/drift/internal/recording/live, desc: a replay cannot record}
  exclusions:
    rules:
      - linters: [errcheck]
        source: "defer .*Close\\(\\)"
      # Neither a struct's tag nor a test's raw document can be wrapped.
      - linters: [lll]
        source: ' help:"'
      - linters: [lll]
        path: _test\.go
        source: "`"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
