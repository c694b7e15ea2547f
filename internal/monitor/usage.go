package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/schema"
)

// folder is a configuration that --state names.
type folder struct {
	*tfconfig.Configuration
	dir string
}

func (f *Focus) addState(ctx context.Context, observer *observe.Observer, name string) error {
	instances, err := observer.Instances(ctx, name)
	for _, instance := range instances {
		f.instances[instance.Contract()] = append(f.instances[instance.Contract()], instance)
	}
	return err
}

// addFolder reads a configuration, and the state that lies beside it. A file that cannot be read leaves the rest to be used.
func (f *Focus) addFolder(ctx context.Context, observer *observe.Observer, dir string) error {
	configuration, errs := tfconfig.Read(dir)
	f.unread = append(f.unread, errs...)
	if configuration != nil {
		f.folders = append(f.folders, folder{configuration, dir})
	}
	// A move to a remote backend leaves an empty one behind.
	stateFile := filepath.Join(dir, "terraform.tfstate")
	if info, err := os.Stat(stateFile); err == nil && info.Size() > 0 {
		f.unread = append(f.unread, f.addState(ctx, observer, stateFile))
	} else if configuration == nil {
		return cmp.Or(errors.Join(errs...), fmt.Errorf("--state %s: the folder has no .tf, .tf.json or .tofu file, and no terraform.tfstate; name the folder of a configuration", dir))
	}
	return nil
}

var instanceKey = regexp.MustCompile(`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`)

// locate gives a finding of a provider's schema the configured lines that it breaks, and their resources.
func (f *Focus) locate(found *finding.Finding, provider string) {
	if found.Severity == finding.Info || found.Kind != schema.TerraformProvider || len(f.folders) == 0 {
		return
	}
	named := map[string]bool{}
	for _, address := range found.Addresses {
		named[instanceKey.ReplaceAllString(address, "")] = true
	}
	root := repositoryRoot()
	for _, folder := range f.folders {
		for _, change := range found.Changes {
			for _, b := range folder.Breaks(found.Rule, change, provider) {
				found.Locations = append(found.Locations, finding.Location{File: folder.spell(root, b.File), Line: b.Line, Note: b.Note, Address: b.Address})
				if !named[b.Address] {
					named[b.Address] = true
					found.Addresses = append(found.Addresses, b.Address)
				}
			}
		}
	}
	slices.Sort(found.Addresses)
	slices.SortFunc(found.Locations, func(a, b finding.Location) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Note, b.Note))
	})
	found.Locations = slices.CompactFunc(found.Locations, func(a, b finding.Location) bool { return a.File == b.File && a.Line == b.Line })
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
