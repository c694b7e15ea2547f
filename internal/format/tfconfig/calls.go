package tfconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
)

// call is a module block. Its source is empty if that is no literal.
type call struct {
	position
	name, source string
}

// localFolder returns the folder that a module in dir calls, if its source is a path.
func (c call) localFolder(dir string) (folder string, isLocal bool) {
	source := strings.ReplaceAll(c.source, `\`, "/")
	if !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../") {
		return "", false
	}
	return filepath.Join(dir, filepath.FromSlash(source)), true
}

// folder returns where the called module lies. installed is where `init` has put it, or empty.
func (c call) folder(dir, installed string) (string, error) {
	local, isLocal := c.localFolder(dir)
	switch {
	case isLocal && disk.IsDir(local):
		return local, nil
	case isLocal:
		return "", fmt.Errorf("%s:%d: the folder of this module is missing, so it was not read", c.file, c.line)
	case installed != "" && disk.IsDir(installed):
		return installed, nil
	}
	return "", fmt.Errorf("%s:%d: this module is not installed, so it was not read; "+
		"run `terraform get` or `tofu get` in its root module", c.file, c.line)
}

// DataDir returns the folder in which the CLI keeps what `init` has installed and chosen for a root module.
func DataDir(root string) string {
	return below(root, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
}

func below(root, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// installedModules returns the folder of each module that a root module has installed, by the names of the calls
// that lead to it, such as "network.subnets".
func installedModules(root, dataDir string) map[string]string {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	// Without a manifest nothing is installed, which each call then says.
	text, _ := stream.ReadFile(filepath.Join(dataDir, "modules", "modules.json"), maxFileSize)
	_ = json.Unmarshal(text, &manifest)
	folders := map[string]string{}
	for _, m := range manifest.Modules {
		folders[m.Key] = below(root, m.Dir)
	}
	return folders
}
