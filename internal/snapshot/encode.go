package snapshot

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// Encode returns the bytes of a snapshot. Equal sets give equal bytes.
func Encode(set *schema.Set) []byte { return encode(set, plainRole) }

func encode(set *schema.Set, as role) []byte {
	w := &writer{foldsRepeats: set.Kind == schema.TerraformProvider, plainLines: map[schema.Facts][]byte{}}
	w.WriteByte('{')
	w.members(preamble{header: headerOf(as), About: set.About, Reading: readingOf(set)})
	w.tests(set)
	w.open("contracts")
	for _, c := range set.Sorted() {
		w.contract(c, set.Kind)
	}
	w.close()
	if len(set.Definitions) > 0 {
		w.open("definitions")
		for _, name := range slices.Sorted(maps.Keys(set.Definitions)) {
			w.open(name)
			w.tree(set.Definitions[name], nil)
			w.close()
		}
		w.close()
	}
	w.WriteString("\n}\n")
	return w.Bytes()
}

// writer lays JSON out by hand, since no encoder keeps leaves on one line.
// It ignores errors, as marshalling the model's own types into memory cannot fail.
type writer struct {
	bytes.Buffer
	depth        int
	foldsRepeats bool
	// plainLines saves encoding the same few kinds of line over and over.
	plainLines map[schema.Facts][]byte
}

var oneLine = json.JoinOptions(
	jsontext.SpaceAfterColon(true),
	jsontext.SpaceAfterComma(true),
	jsontext.AllowInvalidUTF8(true),
	json.Deterministic(true),
)

func (w *writer) key(name string) {
	if isFirst := w.Bytes()[w.Len()-1] == '{'; !isFirst {
		w.WriteByte(',')
	}
	w.newline(w.depth + 1)
	quoted, _ := jsontext.AppendQuote(w.AvailableBuffer(), name) // bad UTF-8 is replaced
	w.Write(quoted)
	w.WriteString(": ")
}

func (w *writer) newline(depth int) {
	w.WriteByte('\n')
	for range depth {
		w.WriteString("  ")
	}
}

func (w *writer) open(name string) {
	w.key(name)
	w.WriteByte('{')
	w.depth++
}

func (w *writer) close() {
	w.newline(w.depth)
	w.WriteByte('}')
	w.depth--
}

// member writes a key and its value on one line.
func (w *writer) member(name string, value any) {
	w.key(name)
	_ = json.MarshalWrite(w, value, oneLine)
}

// members writes each member of a struct on a line of its own.
func (w *writer) members(value any) {
	object, _ := json.Marshal(value, oneLine)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object))
	_, _ = decoder.ReadToken() // the opening brace
	for decoder.PeekKind() == '"' {
		name, _ := decoder.ReadToken()
		w.key(name.String())
		member, _ := decoder.ReadValue()
		w.Write(member)
	}
}

// tests writes the name of each test that a contract mentions.
func (w *writer) tests(set *schema.Set) {
	var mentioned schema.Tests
	for _, c := range set.Contracts {
		mentioned = append(mentioned, c.Tests()...)
	}
	if len(mentioned) == 0 {
		return
	}
	mentioned = collect.SortedUnion(mentioned)
	slices.SortStableFunc(mentioned, func(a, b schema.TestID) int { return strings.Compare(set.Tests[a], set.Tests[b]) })
	w.open("tests")
	for _, test := range mentioned {
		w.member(string(test), set.Tests[test])
	}
	w.close()
}

func (w *writer) contract(c *schema.Contract, kind schema.Kind) {
	w.open(c.ID.String())
	if older := olderKeysOf(c, kind); older != (olderContract{}) {
		w.members(older)
	}
	w.members(c.Traits)
	if c.Resources != nil {
		w.member("resources", c.Resources)
	}
	// A live probe or a plain file has one question, which goes without saying.
	forms := formsOf(c.Questions)
	if len(forms) > 1 || len(forms) == 1 && forms[0].Tests != nil {
		w.member("asked", forms)
	}
	w.tree(c.Root, c.Tests())
	w.close()
}

// formsOf gathers sorted questions that differ only in their test. One that has no test stays by itself.
func formsOf(questions []schema.Question) (forms []asked) {
	for _, question := range questions {
		test := question.Test
		question.Test = ""
		last := len(forms) - 1
		if last < 0 || forms[last].Question != question || forms[last].Tests == nil {
			forms = append(forms, asked{Question: question})
			last++
		}
		if test != "" {
			forms[last].Tests = append(forms[last].Tests, test)
		}
	}
	return forms
}

func (w *writer) tree(root *schema.Node, tests schema.Tests) {
	if root == nil {
		return
	}
	var seen repeats
	if w.foldsRepeats {
		seen = repeatsIn(root)
	}
	w.node(nil, root, seen, inherited{tests: tests})
}

func (w *writer) node(path schema.Path, n *schema.Node, seen repeats, from inherited) {
	sameAs := seen.earlier(path, n)
	w.line(path, line{Facts: n.Facts, Enum: n.Enum, Support: from.ownSupport(n), SameAs: sameAs})
	if sameAs != nil {
		return
	}
	from = from.below(n, path)
	for step, child := range n.Children {
		w.node(append(path, step), child, seen, from)
	}
}

func (w *writer) line(path schema.Path, l line) {
	if l.SameAs != nil || l.Enum != nil || !l.IsZero() {
		w.member(path.String(), l)
		return
	}
	if w.plainLines[l.Facts] == nil {
		w.plainLines[l.Facts], _ = json.Marshal(line{Facts: l.Facts}, oneLine)
	}
	w.key(path.String())
	w.Write(w.plainLines[l.Facts])
}
