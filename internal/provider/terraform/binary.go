package terraform

import (
	"bytes"
	"debug/buildinfo"
	"go/build"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/drift/drift/internal/support/lazy"
)

// binaryName captures the type and the release in a name such as terraform-provider-aws_v6.46.0_x5.
var binaryName = lazy.Regexp(
	`^terraform-provider-([a-zA-Z0-9-]+)(?:_v?(\d+\.\d+\.\d+[\w.+-]*?))?(?:_x\d)?(?:\.exe)?$`)

// IsBinary reports whether a file is a provider, and so safe to run as one.
func IsBinary(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	isExecutable := info.Mode()&0o111 != 0 || filepath.Ext(name) == ".exe"
	isNamedSo := binaryName().MatchString(filepath.Base(name))
	return isExecutable && (isNamedSo || links(name, "github.com/hashicorp/terraform-plugin-go"))
}

// links reports whether a Go program has a module in it. Terraform itself, which is no provider, never counts.
func links(binary, module string) bool {
	info, err := buildinfo.ReadFile(binary)
	if err != nil || info.Main.Path == "github.com/hashicorp/terraform" {
		return false
	}
	return slices.ContainsFunc(info.Deps, func(dependency *debug.Module) bool { return dependency.Path == module })
}

// Identify returns the provider's type and release, where its file name has them.
func Identify(binary string) (providerType, release string) {
	if match := binaryName().FindStringSubmatch(filepath.Base(binary)); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// IsSource reports whether a folder is the top of a Go module whose main package is a Terraform provider.
func IsSource(dir string) bool {
	goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // without one, it is not
	top, _ := build.ImportDir(dir, 0)                     // which is never nil
	return bytes.Contains(goMod, []byte("hashicorp/terraform-plugin-")) && top.IsCommand()
}
