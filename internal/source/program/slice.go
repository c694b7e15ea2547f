package program

import (
	"context"
	"go/token"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// farthestEntered is the most modules between the provider and a library whose
// bodies are loaded: an SDK, and the HTTP client that it uses.
const farthestEntered = 2

// slice is the declarations that some roots need, found by name alone. It is
// closed, so that it type-checks: a type keeps every method whose name is used
// anywhere. A function keeps its body only if its package is entered, which it
// is once a kept body names it; any other is opaque to the analysis.
type slice struct {
	roots map[*declaration]bool
	// kept says of each declaration whether its body is kept too.
	kept    map[*declaration]bool
	entered map[*source]bool
	// functions lists what is kept of each package that is not yet entered.
	functions map[*source][]*declaration
	// used holds the names that kept code may use as a method's.
	used map[string]bool
	// unused holds, by name, the methods of kept types that are left out until their name is used.
	unused map[string][]*declaration
	// called holds the names that the provider's own bodies select.
	called map[string]bool
	// uncalled holds, by name, the functions that are kept without a body until their name is called.
	uncalled map[string][]*declaration
	// prunedOf holds the structs that have lost a field of each name.
	prunedOf map[string][]*declaration
	queue    []*declaration
}

func newSlice() *slice {
	return &slice{
		roots:     map[*declaration]bool{},
		kept:      map[*declaration]bool{},
		entered:   map[*source]bool{},
		functions: map[*source][]*declaration{},
		// These are called through interfaces that no kept declaration need spell out.
		used:     map[string]bool{"Error": true, "UnmarshalJSON": true, "UnmarshalText": true, "UnmarshalXML": true},
		unused:   map[string][]*declaration{},
		called:   map[string]bool{},
		uncalled: map[string][]*declaration{},
		prunedOf: map[string][]*declaration{},
	}
}

// grow adds roots, and all that they need. It gives up once ctx ends.
func (s *slice) grow(ctx context.Context, roots []*declaration) {
	for _, root := range roots {
		s.roots[root] = true
		s.enter(root.file.source)
		s.keep(root)
	}
	for ; len(s.queue) > 0 && ctx.Err() == nil; s.queue = s.queue[1:] {
		s.follow(s.queue[0])
	}
}

// keep adds a declaration, or the body that it now needs, and queues it to be followed.
func (s *slice) keep(d *declaration) {
	pkg := d.file.source
	withBody := s.needsBody(d)
	if hasBody, known := s.kept[d]; known && (hasBody || !withBody) {
		return
	}
	s.kept[d] = withBody
	s.queue = append(s.queue, d)
	switch {
	case d.kind == token.FUNC && !withBody:
		s.functions[pkg] = append(s.functions[pkg], d)
		s.uncalled[d.names[0]] = append(s.uncalled[d.names[0]], d)
	case d.kind == token.TYPE:
		if pkg.role != Plumbing {
			s.keepImplementations(d)
		}
		s.keepMethods(d)
	}
}

func (s *slice) keepMethods(d *declaration) {
	for _, typeName := range d.names {
		for _, method := range d.file.source.methods[typeName] {
			if name := method.names[0]; s.used[name] {
				s.keep(method)
			} else {
				s.unused[name] = append(s.unused[name], method)
			}
		}
	}
}

var interfaceMethod = lazy.Regexp(`(?m)^\s+(\w+)\(`)

// keepImplementations keeps the types beside an interface that have all its methods.
// Often only a constructor names them, and that need not be kept.
func (s *slice) keepImplementations(d *declaration) {
	if !d.contains("interface {\n") && !d.contains("interface {\r") {
		return
	}
	wanted := interfaceMethod().FindAllSubmatch(d.text(), -1)
	for receiver, methods := range d.file.source.methods {
		lacks := func(method [][]byte) bool {
			return !slices.ContainsFunc(methods, func(own *declaration) bool { return own.names[0] == string(method[1]) })
		}
		if len(wanted) > 0 && !slices.ContainsFunc(wanted, lacks) {
			s.keepNamed(d.file.source, receiver)
		}
	}
}

func (s *slice) needsBody(d *declaration) bool {
	switch pkg := d.file.source; {
	case d.kind != token.FUNC || s.roots[d]:
		return d.kind == token.FUNC
	case pkg.role != Provider:
		return s.entered[pkg]
	case d.receiver != "" && !strings.HasPrefix(d.names[0], "Unmarshal") && !s.called[d.names[0]]:
		return false
	}
	return !d.isResourceConstructor() // a table of those would bring in the whole provider
}

func (s *slice) enter(pkg *source) {
	if s.entered[pkg] || pkg.role == Plumbing || pkg.distance > farthestEntered && pkg.Module != nil {
		return
	}
	s.entered[pkg] = true
	for _, d := range s.functions[pkg] {
		s.keep(d)
	}
	// An enum's members are its type's constants, which nothing need mention.
	for _, f := range pkg.files() {
		for _, d := range f.declarations {
			if d.kind == token.CONST && pkg.role == Library {
				s.keep(d)
			}
		}
	}
}

func (s *slice) keepNamed(pkg *source, name string) {
	for _, d := range pkg.named(name) {
		s.keep(d)
	}
}

func (s *slice) useMethod(name string) {
	if !s.used[name] {
		s.used[name] = true
		for _, method := range s.unused[name] {
			s.keep(method)
		}
		s.queue = append(s.queue, s.prunedOf[name]...)
		delete(s.unused, name)
	}
}

func (s *slice) call(name string) {
	if !s.called[name] {
		s.called[name] = true
		for _, method := range s.uncalled[name] {
			s.keep(method)
		}
	}
}

// follow keeps what a declaration mentions.
func (s *slice) follow(d *declaration) {
	text := d.header()
	if s.kept[d] {
		text = d.text()
	} else if d.kind == token.TYPE {
		text = s.pruneAndWatch(d)
	}
	own := d.file.source
	// Code that can run enters the packages that it names. A signature or a type does not.
	runs := s.kept[d] || d.kind == token.VAR && (s.entered[own] || own.role == Provider)
	var qualifier, previous string // the last two identifiers or dots
	for kind, word := range tokens(text) {
		switch {
		case kind == token.PERIOD:
			word = "."
		case kind == token.LPAREN && (d.kind != token.FUNC || s.kept[d]):
			s.useMethod(previous) // perhaps an interface declares it
		case kind == token.COLON:
			s.useMethod(previous) // perhaps a field of a literal
		case kind != token.IDENT:
			word = ""
		case previous == ".":
			s.followSelector(d.file, qualifier, word, runs)
		case word != "init" && word != "_":
			s.keepNamed(own, word)
			s.keepImported(d.file.imports()["."], word, runs)
		}
		qualifier = previous
		previous = word
	}
}

// followSelector keeps what qualifier.name may be: a method, or a member of an imported package.
func (s *slice) followSelector(f *file, qualifier, name string, enters bool) {
	packages := f.imports()[qualifier]
	s.useMethod(name)
	if f.source.role == Provider && len(packages) == 0 {
		s.call(name)
	}
	s.keepImported(packages, name, enters)
}

func (s *slice) keepImported(packages []*source, name string, enters bool) {
	for _, pkg := range packages {
		if enters {
			s.enter(pkg)
		}
		s.keepNamed(pkg, name)
	}
}
