package terraform

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
)

// IsSource reports whether a folder is the top of a Go module whose main package is a Terraform provider.
func IsSource(dir string) bool {
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // without one, it is not
	top, _ := build.ImportDir(dir, 0)                      // which is never nil
	return bytes.Contains(module, []byte("hashicorp/terraform-plugin-")) && top.IsCommand()
}
