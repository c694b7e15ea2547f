// Package tfconfig reads a folder of Terraform or OpenTofu configuration, and
// finds the lines that a change of a provider's schema breaks. It evaluates
// nothing but literals, and no configured value leaves it.
package tfconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Limits on one file. The parser recurses, and would run out of stack.
const (
	maxFileSize = 32 * stream.MiB
	maxNesting  = 5000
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
	r := &reader{Configuration: &Configuration{map[schema.ID][]*block{}, map[schema.ID][]reference{}}, visited: map[string]bool{}}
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
	entries, listing := os.ReadDir(dir)
	err = cmp.Or(err, listing)
	if err != nil {
		r.errs = append(r.errs, stream.Locate(dir, err))
		return
	}
	m := newModule(prefix)
	for _, name := range configurationFiles(entries) {
		r.files++
		if body, err := parse(filepath.Join(dir, name)); err != nil {
			r.errs = append(r.errs, err)
		} else {
			r.errs = append(r.errs, m.add(body, isOverride(name))...)
		}
	}
	m.fileUnder(r.Configuration)
	for _, call := range m.calls {
		called := filepath.Join(dir, filepath.FromSlash(call.source))
		if info, err := os.Stat(called); err != nil || !info.IsDir() {
			r.errs = append(r.errs, fmt.Errorf("%s:%d: the folder of this module is missing, so it was not read", call.Filename, call.Start.Line))
		} else {
			r.module(called, prefix+"module."+call.name+".")
		}
	}
}

// splitName returns a file's name without its extensions, and whether that is OpenTofu's own. The stem is empty for any other file.
func splitName(name string) (stem string, isTofu bool) {
	name = strings.TrimSuffix(strings.ToLower(name), ".json")
	extension := filepath.Ext(name)
	if extension != ".tf" && extension != ".tofu" || strings.HasPrefix(name, ".") {
		return "", false
	}
	return strings.TrimSuffix(name, extension), extension == ".tofu"
}

// IsFile reports whether a file is named as one of a configuration.
func IsFile(name string) bool {
	stem, _ := splitName(filepath.Base(name))
	return stem != ""
}

func isJSON(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }

func isOverride(name string) bool {
	stem, _ := splitName(name)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// configurationFiles lists overrides last, and leaves out a .tf file that a .tofu file stands in for.
func configurationFiles(entries []fs.DirEntry) []string {
	type twin struct {
		stem   string
		isJSON bool
	}
	hasTofu := map[twin]bool{}
	for _, entry := range entries {
		if stem, isTofu := splitName(entry.Name()); isTofu {
			hasTofu[twin{stem, isJSON(entry.Name())}] = true
		}
	}
	var plain, overrides []string
	for _, entry := range entries {
		switch stem, isTofu := splitName(entry.Name()); {
		case stem == "" || entry.IsDir() || !isTofu && hasTofu[twin{stem, isJSON(entry.Name())}]:
		case isOverride(entry.Name()):
			overrides = append(overrides, entry.Name())
		default:
			plain = append(plain, entry.Name())
		}
	}
	return slices.Concat(plain, overrides)
}

func parse(name string) (hcl.Body, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, stream.Locate(name, errors.New("it is no regular file, so it was not read"))
	}
	text, err := stream.ReadFile(name, maxFileSize)
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	return parseText(text, name)
}

func parseText(text []byte, name string) (hcl.Body, error) {
	if nesting(text) > maxNesting {
		return nil, fmt.Errorf("%s: its brackets are more than %d deep, so it was not read", name, maxNesting)
	}
	var file *hcl.File
	var diagnostics hcl.Diagnostics
	if isJSON(name) {
		file, diagnostics = json.Parse(text, name)
	} else {
		file, diagnostics = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	}
	if err := firstError(diagnostics, name); err != nil {
		return nil, err
	}
	return file.Body, nil
}

func nesting(text []byte) (deepest int) {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(0, depth-1)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// firstError gives only a diagnostic's summary, since its detail may quote a value.
func firstError(diagnostics hcl.Diagnostics, name string) error {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		if d.Subject != nil {
			name = fmt.Sprintf("%s:%d", name, d.Subject.Start.Line)
		}
		return fmt.Errorf("%s: it does not parse (%s), so its lines were not checked; `terraform validate` says more", name, d.Summary)
	}
	return nil
}
