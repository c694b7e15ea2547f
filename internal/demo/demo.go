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
)

const configuration = `probes:
  - name: servers
    http:
      url: %s/v1/servers
      then:
        - {each: "$.servers[*]", url: "/v1/servers/{id}"}
`

//go:embed provider.txt
var provider string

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
	settings := fmt.Sprintf(configuration, server.URL)
	if _, err := exec.LookPath("go"); err == nil {
		settings += "source: .\n"
	} else {
		fmt.Fprint(out, "Go is not installed, so this demo cannot show the line that would crash.\n\n")
	}
	for name, content := range map[string]string{"drift.yaml": settings, "go.mod": "module example.com/provider\n\ngo 1.21\n", "resource_server.go": provider} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			return err
		}
	}

	fmt.Fprint(out, "1. A small cloud API is running on loopback. Record the shape of its answers:\n\n$ drift record\n")
	if err := drift(report.ExitClean, "record"); err != nil {
		return err
	}
	fmt.Fprint(out, "\n2. Its values differ on every call, but its shape does not:\n\n$ drift check\n")
	if err := drift(report.ExitClean, "check"); err != nil {
		return err
	}
	api.imagesRetired.Store(true)
	fmt.Fprint(out, "\n3. The API's owner retires an image, and one server now answers \"image\": null:\n\n$ drift check --notify --dry-run\n")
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
