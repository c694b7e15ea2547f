package pulumi

import (
	"debug/buildinfo"
	"path"
	"path/filepath"

	"golang.org/x/mod/module"

	"github.com/drift/drift/internal/support/lazy"
)

// BinaryPrefix starts the name of every plugin's file.
const BinaryPrefix = "pulumi-resource-"

var (
	binaryName = lazy.Regexp(`^` + BinaryPrefix + `(.+?)(?:[-_]v?(\d+\.\d+\.\d+[\w.+-]*?))?(?:\.exe|\.cmd)?$`)
	// installedDir is how the CLI names the folder of a plugin that it has installed.
	installedDir = lazy.Regexp(`^resource-.+?-v(\d+\.\d+\.\d+.*)$`)
)

// Identify returns the name of the plugin in a file, and its release if the path has it. The name is empty for any
// other file. One that was built from Go keeps the name of its main package, whatever the file is called.
func Identify(binary string) (name, release string) {
	match := binaryName().FindStringSubmatch(filepath.Base(binary))
	if match == nil {
		match = binaryName().FindStringSubmatch(mainPackageOf(binary))
	}
	if match == nil {
		return "", ""
	}
	if installed := installedDir().FindStringSubmatch(filepath.Base(filepath.Dir(binary))); installed != nil {
		return match[1], installed[1]
	}
	return match[1], match[2]
}

func mainPackageOf(binary string) string {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return ""
	}
	unversioned, _, _ := module.SplitPathVersion(info.Path)
	return path.Base(unversioned)
}

// IsDynamic reports whether a plugin is the host of a language's dynamic providers.
func IsDynamic(name string) bool { return name == "pulumi-nodejs" || name == "pulumi-python" }
