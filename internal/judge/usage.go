package judge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/schema"
)

// folder is a configuration that --state names.
type folder struct {
	*tfconfig.Configuration
	dir string
}

// addFolder reads a configuration, and the state that lies beside it.
// A file that cannot be read leaves the rest to be used.
func (f *Focus) addFolder(dir string, read StateReader) error {
	configuration, errs := tfconfig.Read(dir)
	f.unread = append(f.unread, errs...)
	if configuration != nil {
		f.folders = append(f.folders, folder{Configuration: configuration, dir: dir})
	}
	stateFile := filepath.Join(dir, "terraform.tfstate")
	info, err := os.Stat(stateFile)
	hasState := err == nil && info.Size() > 0 // a move to a remote backend leaves an empty one behind
	switch {
	case hasState:
		f.unread = append(f.unread, f.addState(stateFile, read))
	case configuration == nil && len(errs) > 0:
		return errors.Join(errs...)
	case configuration == nil:
		return fmt.Errorf("--state %s: the folder has no .tf, .tf.json or .tofu file, and no terraform.tfstate; "+
			"name the folder of a configuration", dir)
	}
	return nil
}

// instanceKey matches the index of a count or for_each, which a configuration's address lacks.
var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// locate gives a finding of a provider's schema the configured lines that it breaks, and their resources.
func (f *Focus) locate(found *finding.Finding, providerName string) {
	if found.Severity == finding.Info || found.Kind != schema.TerraformProvider || len(f.folders) == 0 {
		return
	}
	named := map[string]bool{}
	for _, address := range found.Addresses {
		named[instanceKey.ReplaceAllString(address, "")] = true
	}
	for _, location := range f.brokenLines(found, providerName) {
		found.Locations = append(found.Locations, location)
		if !named[location.Address] {
			named[location.Address] = true
			found.Addresses = append(found.Addresses, location.Address)
		}
	}
	slices.Sort(found.Addresses)
	slices.SortFunc(found.Locations, func(a, b finding.Location) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Note, b.Note))
	})
	isSameLine := func(a, b finding.Location) bool { return a.File == b.File && a.Line == b.Line }
	found.Locations = slices.CompactFunc(found.Locations, isSameLine)
}

func (f *Focus) brokenLines(found *finding.Finding, providerName string) []finding.Location {
	var locations []finding.Location
	root := repositoryRoot()
	for _, folder := range f.folders {
		for _, change := range found.Changes {
			for _, b := range folder.Breaks(found.Rule, change, providerName) {
				file := folder.spell(root, b.File)
				locations = append(locations, finding.Location{File: file, Line: b.Line, Note: b.Note, Address: b.Address})
			}
		}
	}
	return locations
}

// spell names a file from the top of the repository, or else from the folder.
func (f folder) spell(root, name string) string {
	absolute, _ := filepath.Abs(name) // it has just been read
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		relative, _ = filepath.Rel(f.dir, name) // name was joined from it
	}
	return filepath.ToSlash(relative)
}
