package terraform

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/support/process"
)

// Build compiles the provider whose main package is in dir, into a temporary folder.
func Build(ctx context.Context, env process.Environment, dir string) (installed Installed, err error) {
	installed.dir, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return Installed{}, err
	}
	installed.Binary = filepath.Join(installed.dir, "terraform-provider-built.exe")
	cmd := process.Command(ctx, env, "go", "build", "-buildvcs=false", "-o", installed.Binary, ".")
	defer cmd.Kill()
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		const longest = 1000
		installed.Remove()
		said := strings.Join(strings.Fields(string(output[:min(len(output), longest)])), " ")
		return Installed{}, fmt.Errorf("`go build` in %s failed (%w); name the folder with the provider's main package: %s",
			dir, err, said)
	}
	return installed, nil
}

// DownloadModules fetches all that the Go module in a folder needs, its tests included, if there is one.
// Whatever then is missing, the go command names when it needs it.
func DownloadModules(ctx context.Context, env process.Environment, dir string) {
	cmd := process.Command(ctx, env, "go", "list", "-deps", "-test", "./...")
	defer cmd.Kill()
	cmd.Dir = dir
	_ = cmd.Run()
}
