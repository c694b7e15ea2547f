package program

import (
	"bytes"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"sort"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/drift/drift/internal/source/model"
)

// source is one package, as text.
type source struct {
	*packages.Package
	role      Role
	imports   map[string]*source
	importers []*source
	// distance counts the modules on the shortest way here from the provider.
	distance int

	files func() []*file
	// declared holds its declarations by name, and methods by their receiver's name.
	declared, methods map[string][]*declaration
}

type file struct {
	source       *source
	name         string
	text         []byte
	declarations []*declaration
	// folded and words make searches quick. Each is made on first use.
	folded string
	words  wordSet
	// imports holds the packages that it imports by their local names, of which "." may have several.
	imports func() map[string][]*source
}

// read leaves out a file that cannot be read, so that what it declares is undefined.
func (s *source) read() (files []*file) {
	s.declared = map[string][]*declaration{}
	s.methods = map[string][]*declaration{}
	for _, name := range s.GoFiles {
		text, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		f := &file{source: s, name: name, text: bytes.TrimPrefix(text, []byte("\ufeff"))}
		f.declarations = split(f)
		f.imports = sync.OnceValue(f.readImports)
		files = append(files, f)
		for _, d := range f.declarations {
			if d.receiver != "" {
				s.methods[d.receiver] = append(s.methods[d.receiver], d)
				continue
			}
			for _, name := range d.names {
				s.declared[name] = append(s.declared[name], d)
			}
		}
	}
	return files
}

// named returns the package's declarations of a name, and reads the package if that has not been done.
func (s *source) named(name string) []*declaration {
	s.files()
	return s.declared[name]
}

func (s *source) hasOperations() bool { return model.HasOperations(s.PkgPath) }

// allFiles includes those under other build tags.
func (s *source) allFiles() []string { return slices.Concat(s.GoFiles, s.IgnoredFiles) }

func (f *file) readImports() map[string][]*source {
	byName := map[string][]*source{}
	// A later parse reports the errors.
	if header, _ := parser.ParseFile(token.NewFileSet(), "", f.text, parser.ImportsOnly); header != nil {
		for _, spec := range header.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if imported := f.source.imports[path]; imported != nil && spec.Name != nil {
				byName[spec.Name.Name] = append(byName[spec.Name.Name], imported)
			} else if imported != nil {
				byName[imported.Name] = []*source{imported}
			}
		}
	}
	return byName
}

// sees reports whether the file is in a package, or imports it.
func (f *file) sees(s *source) bool {
	return f.source == s || f.source.imports[s.PkgPath] != nil && bytes.Contains(f.text, []byte(strconv.Quote(s.PkgPath)))
}

// helpsTests reports whether the file imports a testing library, though its name is not that of a test.
func (f *file) helpsTests() bool {
	return slices.ContainsFunc(f.declarations, func(d *declaration) bool {
		return d.kind == token.IMPORT && (d.contains(`"testing"`) || d.contains("terraform-plugin-testing"))
	})
}

// declarationAt returns the declaration that holds an offset, or nil.
func (f *file) declarationAt(offset int) *declaration {
	i := sort.Search(len(f.declarations), func(i int) bool { return f.declarations[i].end > offset })
	if i == len(f.declarations) || f.declarations[i].start > offset {
		return nil
	}
	return f.declarations[i]
}
