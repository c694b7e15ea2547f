// Package tfconfig reads Terraform and OpenTofu configuration, in either syntax.
//
// ReadOutline says how one folder is run. Read takes a folder of modules, and gives a Configuration, which finds
// the lines that a change of a provider's schema hits. A Configuration evaluates nothing but literals, and
// assumes that any other expression has the type that the old schema asked for. No configured value is in a Hit or
// an error.
package tfconfig

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// Configuration is what some modules declare and refer to, by the contract that describes it.
// A provider is filed under its type.
type Configuration struct {
	blocks     map[schema.ID][]*block
	references map[schema.ID][]reference
	// looseKeys are read from values that could not be traced to a resource, as "ip" is in var.server.ip.
	looseKeys map[string]bool
}

// block is one resource, data source or provider.
type block struct {
	*value
	address string
}

// Read reads the modules in and below dir, and those that they call: local ones, and those that `init` has installed.
// The errors name the files and modules that were left out; without any file, the configuration is nil.
func Read(dir string) (*Configuration, []error) {
	r := &reader{modules: map[string]*module{}, filed: map[*module]bool{}}
	r.Configuration = &Configuration{
		blocks:     map[schema.ID][]*block{},
		references: map[schema.ID][]reference{},
		looseKeys:  map[string]bool{},
	}
	folders := foldersIn(dir)
	isCalled := map[string]bool{}
	for _, folder := range folders {
		for _, c := range r.module(folder).calls {
			if called, isLocal := c.localFolder(folder); isLocal {
				isCalled[resolve(called)] = true
			}
		}
	}
	// Only a root module knows the addresses below it, and what is installed. Modules that call each other in a
	// circle have none, and come last.
	roots := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return isCalled[resolve(folder)] })
	for _, root := range slices.Concat(roots, folders) {
		r.file(root, nil, installedModules(root, DataDir(root)))
	}
	if r.files == 0 {
		return nil, r.errs
	}
	return r.Configuration, r.errs
}

// foldersIn lists dir and the folders below it, but for hidden ones.
func foldersIn(dir string) (folders []string) {
	// With the separator, a link to a folder is followed too.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(name string, entry fs.DirEntry, _ error) error {
		name = filepath.Clean(name)
		switch {
		case entry == nil || !entry.IsDir(): // reading the module reports a folder that cannot be listed
		case name != filepath.Clean(dir) && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		default:
			folders = append(folders, name)
		}
		return nil
	})
	return folders
}

// resolve gives a folder one name, however it is reached.
func resolve(dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir) // reading it reports one that is not there
	resolved, _ = filepath.Abs(cmp.Or(resolved, dir))
	return resolved
}

type reader struct {
	*Configuration
	// modules are by their resolved folder.
	modules map[string]*module
	filed   map[*module]bool
	files   int
	errs    []error
}

// module reads a folder once.
func (r *reader) module(dir string) *module {
	resolved := resolve(dir)
	if r.modules[resolved] == nil {
		m, errs := readModule(dir)
		r.modules[resolved] = m
		r.files += m.files
		r.errs = append(r.errs, errs...)
	}
	return r.modules[resolved]
}

// file adds a module to the configuration, and then those that it calls. callers names the calls that lead to it.
func (r *reader) file(dir string, callers []string, installed map[string]string) {
	m := r.module(dir)
	if r.filed[m] {
		return
	}
	r.filed[m] = true
	m.fileUnder(r.Configuration, callers)
	for _, c := range m.calls {
		names := append(slices.Clip(callers), c.name)
		called, err := c.folder(dir, installed[strings.Join(names, ".")])
		if err != nil {
			r.errs = append(r.errs, err)
			continue
		}
		r.file(called, names, installed)
	}
}
