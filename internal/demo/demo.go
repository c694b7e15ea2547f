// Package demo shows drift at work on a small API that it serves itself.
package demo

import (
	_ "embed" // for the provider's source
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"

	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/atomicfile"
)

const configuration = `probes:
  - name: servers
    refresh:
      provider: {binary: %[1]q}
      env: {%[2]s: %[3]q}
      endpoints: [%[2]s]
      import:
        - {type: demo_server, id: "101"}
        - {type: demo_server, id: "102"}
        - {type: demo_server, id: "103"}
`

// providerFile is where the provider's stack traces place providerSource.
const providerFile = "internal/demo/provider/resource_server.go"

//go:embed provider/resource_server.go
var providerSource string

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
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings := fmt.Sprintf(configuration, self, apiVariable, server.URL)
	if _, err := exec.LookPath("go"); err == nil {
		settings += "source: .\n"
	}
	for name, content := range map[string]string{"drift.yaml": settings, "go.mod": "module example.com/provider\n\ngo 1.21\n", providerFile: providerSource} {
		if err := atomicfile.Write(name, []byte(content)); err != nil {
			return err
		}
	}

	fmt.Fprint(out, "1. A small cloud API is running on loopback. Have its provider read three servers, and record the shape of the answers:\n\n$ drift record\n")
	if err := drift(report.ExitClean, "record"); err != nil {
		return err
	}
	fmt.Fprint(out, "\n2. Its values differ on every call, but its shape does not:\n\n$ drift check\n")
	if err := drift(report.ExitClean, "check"); err != nil {
		return err
	}
	fmt.Fprint(out, "\n3. Before anything has changed, run the provider on each answer that the API could give:\n\n$ drift prove\n")
	if err := drift(report.ExitClean, "prove"); err != nil {
		return err
	}
	api.imagesRetired.Store(true)
	fmt.Fprint(out, "\n4. The API's owner retires an image, and one server now answers \"image\": null:\n\n$ drift check --notify --dry-run\n")
	if err := drift(report.ExitFindings, "check", "--notify", "--dry-run"); err != nil {
		return err
	}
	fmt.Fprint(out, "\nNow try `drift diff OLD NEW` on two recordings of your own API.\n")
	return nil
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
