// Package tests finds the acceptance tests of a Go module that a change touches, and narrows a command to them.
//
// It goes by the text of the files, and builds nothing. When in doubt, it takes more.
package tests

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/lazy"
)

// Test is one function that `go test` runs.
type Test struct {
	// Dir is the absolute folder of its package.
	Dir, Name string

	// uses has its own declaration, and those of its package's test files that it names, and so on.
	uses []*declaration
}

// Suite is the tests of a module.
type Suite struct {
	Tests []*Test

	// configurations are the other files that may hold a test's resources.
	configurations []string
}

type declaration struct {
	file, text      string
	names, mentions []string
	isTest          bool
}

// configurationEndings are those of files in which a test may keep its configuration.
var configurationEndings = []string{".go", ".tf", ".tofu", ".hcl", ".tmpl", ".tpl", ".gotf", ".gotmpl"}

// Find takes an absolute folder.
func Find(dir string) (Suite, error) {
	var s Suite
	var folders []string
	byFolder := map[string][]*declaration{}
	err := probe.Walk(dir, func(name string) {
		switch folder := filepath.Dir(name); {
		case IsTestFile(name):
			if _, isKnown := byFolder[folder]; !isKnown {
				folders = append(folders, folder)
			}
			byFolder[folder] = append(byFolder[folder], declarationsIn(name, read(name))...)
		case slices.Contains(configurationEndings, filepath.Ext(name)):
			s.configurations = append(s.configurations, name)
		}
	})
	for _, folder := range folders {
		s.Tests = append(s.Tests, testsAmong(folder, byFolder[folder])...)
	}
	return s, err
}

// IsTestFile reports whether only `go test` compiles a file.
func IsTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// read returns nothing for a file that cannot be read, as `go test` will say if it matters.
func read(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}

func declarationsIn(file, text string) (all []*declaration) {
	files := token.NewFileSet()
	parsed, _ := parser.ParseFile(files, file, text, parser.SkipObjectResolution) // as much as does parse
	for _, node := range parsed.Decls {
		start := files.File(parsed.FileStart).Offset(node.Pos())
		end := files.File(parsed.FileStart).Offset(node.End())
		d := &declaration{file: file, text: text[start:max(start, end)], names: namesOf(node)}
		ast.Inspect(node, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok {
				d.mentions = append(d.mentions, name.Name)
			}
			return true
		})
		if function, ok := node.(*ast.FuncDecl); ok && function.Recv == nil {
			d.isTest = strings.HasPrefix(function.Name.Name, "Test") && function.Name.Name != "TestMain"
		}
		all = append(all, d)
	}
	return all
}

func namesOf(node ast.Decl) (names []string) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			names = append(names, n.Name.Name)
		case *ast.TypeSpec:
			names = append(names, n.Name.Name)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name.Name)
			}
		}
		_, isGroup := n.(*ast.GenDecl)
		return isGroup
	})
	return names
}

func testsAmong(folder string, declarations []*declaration) (tests []*Test) {
	byName := map[string][]*declaration{}
	for _, d := range declarations {
		for _, name := range d.names {
			byName[name] = append(byName[name], d)
		}
	}
	for _, d := range declarations {
		if d.isTest {
			tests = append(tests, &Test{Dir: folder, Name: d.names[0], uses: usedBy(d, byName)})
		}
	}
	return tests
}

func usedBy(test *declaration, byName map[string][]*declaration) []*declaration {
	used := []*declaration{test}
	isSought := map[string]bool{test.names[0]: true}
	for i := 0; i < len(used); i++ {
		for _, name := range used[i].mentions {
			if !isSought[name] {
				isSought[name] = true
				used = append(used, byName[name]...)
			}
		}
	}
	return used
}

func (s Suite) where(keep func(*Test) bool) []*Test {
	return slices.DeleteFunc(slices.Clone(s.Tests), func(t *Test) bool { return !keep(t) })
}

func (t *Test) hasText(matches func(string) bool) bool {
	return slices.ContainsFunc(t.uses, func(d *declaration) bool { return matches(d.text) })
}

// around returns the tests in the nearest folder above a file that has some below it, which may use that file.
func (s Suite) around(file string) []*Test {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		own := s.where(func(t *Test) bool { return t.Dir == dir })
		below := s.where(func(t *Test) bool { return strings.HasPrefix(t.Dir, dir+string(filepath.Separator)) })
		switch {
		case len(own) > 0:
			return own
		case len(below) > 0:
			return below
		}
	}
	return nil
}

// OfType returns the tests that name a resource or data source, or lie around a configuration that has it.
func (s Suite) OfType(name string) []*Test {
	named := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	declared := regexp.MustCompile(`\b(?:resource|data) +\\?"` + regexp.QuoteMeta(name) + `\\?"`)
	tests := s.where(func(t *Test) bool {
		return t.hasText(func(text string) bool { return strings.Contains(text, name) && named.MatchString(text) })
	})
	for _, file := range s.configurations {
		// One that lies in no package with tests, such as an example, counts only where there is nothing better.
		isInPackage := func(t *Test) bool { return strings.HasPrefix(file, t.Dir+string(filepath.Separator)) }
		mayBeUsed := len(tests) == 0 || slices.ContainsFunc(s.Tests, isInPackage)
		if mayBeUsed && declared.MatchString(read(file)) {
			tests = append(tests, s.around(file)...)
		}
	}
	return tests
}

// OfTestFile returns the tests that use a declaration which the file did not have in its earlier text.
func (s Suite) OfTestFile(file, earlier string) (tests []*Test) {
	wasThere := map[string]bool{}
	for _, d := range declarationsIn(file, earlier) {
		wasThere[d.text] = true
	}
	for _, changed := range declarationsIn(file, read(file)) {
		switch {
		case wasThere[changed.text]:
		case slices.Contains(changed.names, "init") || slices.Contains(changed.names, "TestMain"):
			return s.around(file)
		default:
			isIt := func(d *declaration) bool { return d.file == file && d.text == changed.text }
			tests = append(tests, s.where(func(t *Test) bool { return slices.ContainsFunc(t.uses, isIt) })...)
		}
	}
	return tests
}

var notALetter = lazy.Regexp(`[^a-z0-9]`)

// OfData returns the tests that may read a cassette or a configuration: those that spell its name, or that it is named
// after, or else all around it.
func (s Suite) OfData(file string) []*Test {
	letters := func(name string) string { return notALetter().ReplaceAllString(strings.ToLower(name), "") }
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	spelled := regexp.MustCompile(`["/]` + regexp.QuoteMeta(stem) + `[".]`)
	around := s.around(file)
	named := slices.DeleteFunc(slices.Clone(around), func(t *Test) bool {
		isNamesake := strings.HasPrefix(letters(stem), letters(t.Name)) || strings.HasSuffix(letters(t.Name), letters(stem))
		return !isNamesake && !t.hasText(spelled.MatchString)
	})
	if len(named) == 0 {
		return around
	}
	return named
}
