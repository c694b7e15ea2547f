// Package tfconfig reads Terraform and OpenTofu configuration, in either syntax.
//
// ParseFolder gives the parsed files of one module. Read takes a folder of modules, and gives a Configuration, which
// finds the lines that a change of a provider's schema breaks. A Configuration evaluates nothing but literals, and
// assumes that any other expression has the type that the old schema asked for. No configured value is in a Break or
// an error.
package tfconfig

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Configuration is what some modules declare and refer to, by the contract that describes it.
// A provider is filed under its type.
type Configuration struct {
	blocks     map[schema.ID][]*block
	references map[schema.ID][]reference
}

// block is one resource, data source or provider.
type block struct {
	*value
	address string
}

// Read reads the modules in and below dir, and the local ones that they call.
// The errors name the files that were left out; without any file, the configuration is nil.
func Read(dir string) (*Configuration, []error) {
	empty := &Configuration{blocks: map[schema.ID][]*block{}, references: map[schema.ID][]reference{}}
	r := &reader{Configuration: empty, visited: map[string]bool{}}
	// With the separator, a link to a folder is followed too.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(name string, entry fs.DirEntry, _ error) error {
		name = filepath.Clean(name)
		switch {
		case entry == nil || !entry.IsDir(): // reading the module reports a folder that cannot be listed
		case name != filepath.Clean(dir) && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		default:
			r.module(name, "")
		}
		return nil
	})
	if r.files == 0 {
		return nil, r.errs
	}
	return r.Configuration, r.errs
}

type reader struct {
	*Configuration
	visited map[string]bool
	files   int
	errs    []error
}

// module reads one folder, whose addresses start with prefix, and then the modules that it calls.
func (r *reader) module(dir, prefix string) {
	resolved, err := filepath.EvalSymlinks(dir)
	resolved, _ = filepath.Abs(cmp.Or(resolved, dir))
	if r.visited[resolved] {
		return
	}
	r.visited[resolved] = true
	entries, listErr := os.ReadDir(dir)
	if err := cmp.Or(err, listErr); err != nil {
		r.errs = append(r.errs, stream.Locate(dir, err))
		return
	}
	m := newModule(prefix)
	files, errs := parseEntries(dir, entries)
	r.files += len(files) + len(errs)
	r.errs = append(r.errs, errs...)
	for _, file := range files {
		if err := m.add(file); err != nil {
			r.errs = append(r.errs, err)
		}
	}
	m.fileUnder(r.Configuration)
	for _, call := range m.calls {
		called := filepath.Join(dir, filepath.FromSlash(call.source))
		info, err := os.Stat(called)
		if err == nil && info.IsDir() {
			r.module(called, prefix+"module."+call.name+".")
			continue
		}
		err = fmt.Errorf("%s:%d: the folder of this module is missing, so it was not read", call.file, call.line)
		r.errs = append(r.errs, err)
	}
}
