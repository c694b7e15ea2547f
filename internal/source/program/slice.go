package program

import (
	"bytes"
	"go/token"
	"regexp"
	"slices"
	"strings"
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
	// used holds the names that may be a method's; unused the methods of kept types with any other name.
	used   map[string]bool
	unused map[string][]*declaration
	// called holds those that the provider's own bodies select; uncalled the functions that wait for that.
	called   map[string]bool
	uncalled map[string][]*declaration
	// prunedOf holds the structs that have lost a field of each name.
	prunedOf map[string][]*declaration
	queue    []*declaration
}

func newSlice() *slice {
	s := &slice{
		roots: map[*declaration]bool{}, kept: map[*declaration]bool{}, entered: map[*source]bool{}, functions: map[*source][]*declaration{},
		prunedOf: map[string][]*declaration{}, called: map[string]bool{}, uncalled: map[string][]*declaration{},
		used: map[string]bool{}, unused: map[string][]*declaration{},
	}
	// These are called through interfaces that no kept declaration need spell out.
	for _, name := range []string{"Error", "UnmarshalJSON", "UnmarshalText", "UnmarshalXML"} {
		s.used[name] = true
	}
	return s
}

// grow adds roots, and all that they need. It gives up once stopped returns true.
func (s *slice) grow(roots []*declaration, stopped func() bool) {
	for _, root := range roots {
		s.roots[root] = true
		s.enter(root.file.source)
		s.keep(root)
	}
	for ; len(s.queue) > 0 && !stopped(); s.queue = s.queue[1:] {
		s.follow(s.queue[0])
	}
}

func (s *slice) keep(d *declaration) {
	pkg := d.file.source
	withBody := s.needsBody(d)
	if had, known := s.kept[d]; known && (had || !withBody) {
		return
	}
	s.kept[d] = withBody
	s.queue = append(s.queue, d)
	if d.kind == token.FUNC && !withBody {
		s.functions[pkg] = append(s.functions[pkg], d)
		s.uncalled[d.names[0]] = append(s.uncalled[d.names[0]], d)
	}
	if d.kind == token.TYPE && pkg.role != Plumbing {
		s.keepImplementations(d)
	}
	for i := 0; i < len(d.names) && d.kind == token.TYPE; i++ {
		for _, method := range pkg.methods[d.names[i]] {
			if name := method.names[0]; s.used[name] {
				s.keep(method)
			} else {
				s.unused[name] = append(s.unused[name], method)
			}
		}
	}
}

var interfaceMethod = regexp.MustCompile(`(?m)^\s+(\w+)\(`)

// keepImplementations keeps the types beside an interface that have all its methods, since only a constructor may name them.
func (s *slice) keepImplementations(d *declaration) {
	if !bytes.Contains(d.text(), []byte("interface {\n")) && !bytes.Contains(d.text(), []byte("interface {\r")) {
		return
	}
	wanted := interfaceMethod.FindAllSubmatch(d.text(), -1)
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
	pkg.files()
	for _, d := range pkg.declared[name] {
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
	own := d.file.source
	if s.kept[d] {
		text = d.text()
	} else if d.kind == token.TYPE {
		text = s.pruned(d, true)
	}
	enters := s.kept[d] || d.kind == token.VAR && (s.entered[own] || own.role == Provider)
	var before, previous string // the last two identifiers or dots
	for kind, word := range tokens(text) {
		switch {
		case kind == token.PERIOD:
			word = "."
		case kind == token.LPAREN && d.kind != token.FUNC || kind == token.LPAREN && s.kept[d]:
			s.useMethod(previous) // perhaps an interface declares it
		case kind == token.COLON:
			s.useMethod(previous) // perhaps a field of a literal
			word = ""
		case kind != token.IDENT:
			word = ""
		case previous == ".":
			s.useMethod(word)
			if own.role == Provider && len(d.file.imports()[before]) == 0 {
				s.call(word)
			}
			s.keepImported(d.file.imports()[before], word, enters)
		case word != "init" && word != "_":
			s.keepNamed(own, word)
			s.keepImported(d.file.imports()["."], word, enters)
		}
		before = previous
		previous = word
	}
}

func (s *slice) keepImported(packages []*source, name string, enters bool) {
	for _, pkg := range packages {
		if enters {
			s.enter(pkg)
		}
		s.keepNamed(pkg, name)
	}
}

var clientField = regexp.MustCompile(`(?m)^\t(\w+) +\*?\w+\.\w*(?:Client|Service|Api|API)\b\r?$`)

// pruned returns a type without those of its clients that nothing selects. A provider keeps one for
// each service in one struct, through which every resource would need every SDK. With watch, it is followed again once one is selected.
func (s *slice) pruned(d *declaration, watch bool) []byte {
	if !bytes.Contains(d.text(), []byte("Client")) || bytes.IndexByte(d.text(), '`') >= 0 {
		return d.text()
	}
	return clientField.ReplaceAllFunc(d.text(), func(line []byte) []byte {
		name, _ := nextWord(line)
		if s.used[name] {
			return line
		}
		if watch && !slices.Contains(s.prunedOf[name], d) {
			s.prunedOf[name] = append(s.prunedOf[name], d)
		}
		return nil
	})
}

// noBody stands in the text for a body that is not kept.
const noBody = "{_()}"

// render returns a file with only its kept declarations, each on its own line, or nil if there are none.
func (s *slice) render(f *file) []byte {
	isKept := func(d *declaration) bool {
		_, kept := s.kept[d]
		return kept
	}
	if !slices.ContainsFunc(f.declarations, isKept) {
		return nil
	}
	var text []byte
	written := 0
	for _, d := range f.declarations {
		if d.kind != token.PACKAGE && d.kind != token.IMPORT && !isKept(d) {
			continue
		}
		text = append(text, strings.Repeat("\n", bytes.Count(f.text[written:d.start], []byte("\n")))...)
		written = d.end
		if !s.kept[d] && d.body < d.end {
			text = append(append(text, d.header()...), noBody...)
			written = d.body
		} else if d.kind == token.TYPE {
			text = append(text, s.pruned(d, false)...)
		} else {
			text = append(text, d.text()...)
		}
		text = append(bytes.TrimRight(text, " \t\r"), ';')
	}
	return text
}
