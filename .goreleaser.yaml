version: 2
project_name: drift

builds:
  - main: ./cmd/drift
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/drift/drift/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, drift.schema.json, "docs/*"]

checksum:
  name_template: checksums.txt

release:
  github: {owner: drift, name: drift}
