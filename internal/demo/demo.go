// Package demo shows drift at work on a small API that it serves itself.
//
// It takes a way to run drift's commands, and writes their story. It assumes that the
// running program is drift, which it starts again to play the provider, and the engine that creates a server.
package demo

import (
	_ "embed" // for the provider's source
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/atomicfile"
)

const configuration = `probes:
  - name: servers
    refresh:
      provider: {binary: %[1]q}
      env: {%[2]s: %[3]q}
      endpoints: [%[2]s]
      state: terraform.tfstate
  - name: acceptance
    traffic:
      command: [%[1]q, apply]
      provider: {binary: %[1]q}
      env: {%[2]s: %[3]q}
      endpoints: [%[2]s]
terraform_cli: %[1]q
`

const state = `{"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "demo", "resources": [{
  "mode": "managed", "type": "demo_server", "name": "web", "provider": "provider[\"example.com/demo/demo\"]",
  "instances": [
    {"index_key": 0, "attributes": {"id": "101", "zone": "paris", "image": "debian-13"}},
    {"index_key": 1, "attributes": {"id": "102", "zone": "paris", "image": "debian-13"}},
    {"index_key": 2, "attributes": {"id": "103", "zone": "paris", "image": "debian-13"}}
  ]
}]}
`

// providerFile is where the provider's stack traces place providerSource.
const providerFile = "internal/demo/provider/resource_server.go"

//go:embed provider/resource_server.go
var providerSource string

// step is one command of the demo, and the exit status that it must have.
type step struct {
	story, command string
	status         int
	afterChange    bool
}

var steps = []step{
	{
		story: "A small cloud API is running on loopback. " +
			"Have its provider read three servers and create a fourth, and record the shape of the answers",
		command: "record",
	},
	{story: "Its values differ on every call, but its shape does not", command: "check servers"},
	{story: "Before anything has changed, run the provider on each answer that the API could give", command: "prove"},
	{
		story:   `The API changes. One server now answers "image": null, and another "zone": null`,
		command: "check --notify --dry-run", status: report.ExitFindings, afterChange: true,
	},
}

// Run plays the demo in a temporary folder. drift runs the real command, and
// fails unless it exits with want.
func Run(out io.Writer, drift func(want int, args ...string) error) (err error) {
	api := &api{}
	server := httptest.NewServer(api.handler())
	defer server.Close()
	leave, err := enterTemporaryFolder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, leave()) }()
	if err := writeProject(server.URL); err != nil {
		return err
	}
	for i, s := range steps {
		api.hasChanged.Store(s.afterChange)
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%d. %s:\n\n$ drift %s\n", i+1, s.story, s.command)
		if err := drift(s.status, strings.Fields(s.command)...); err != nil {
			return err
		}
	}
	fmt.Fprint(out, "\nNow try `drift diff OLD NEW` on two recordings of your own API.\n")
	return nil
}

func writeProject(apiURL string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings := fmt.Sprintf(configuration, self, apiVariable, apiURL)
	if _, err := exec.LookPath("go"); err == nil {
		settings += "source: .\n"
	}
	return errors.Join(
		atomicfile.Write("drift.yaml", []byte(settings)),
		atomicfile.Write("terraform.tfstate", []byte(state)),
		atomicfile.Write("go.mod", []byte("module example.com/provider\n\ngo 1.21\n")),
		atomicfile.Write(providerFile, []byte(providerSource)),
	)
}

func enterTemporaryFolder() (leave func() error, err error) {
	home, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "drift-demo-")
	if err != nil {
		return nil, err
	}
	return func() error { return errors.Join(os.Chdir(home), os.RemoveAll(dir)) }, os.Chdir(dir)
}
