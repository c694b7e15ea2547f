// Package snapshot reads and writes the baselines under snapshots/: JSON for each
// probe, sorted, with one field on each line.
package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/stream"
)

// Version is the format that this drift writes, and the newest that it reads.
const Version = 2

// Marker is the value of a snapshot's first key, "drift".
const Marker = "snapshot"

// maxSize is the largest snapshot that is read.
const maxSize = 256 * stream.MiB

type header struct {
	Drift  string `json:"drift"`
	Format int    `json:"format"`
	Role   role   `json:"role,omitzero"`
}

type about struct {
	header
	schema.About
	Reading int `json:"reading,omitzero"`
}

type file struct {
	about
	Tests       map[schema.TestID]string   `json:"tests"`
	Contracts   map[schema.ID]contract     `json:"contracts"`
	Definitions map[string]map[string]line `json:"definitions"`
}

type contract struct {
	schema.Traits
	olderContract
	Resources []string        `json:"resources"`
	Asked     []asked         `json:"asked"`
	Paths     map[string]line `json:",embed"` //nolint:staticcheck // an option of json v2
}

type line struct {
	schema.Facts
	Enum []string `json:"enum,omitzero"`
	schema.Support
	retired
	// SameAs is an earlier path of the contract, whose children this one shares.
	SameAs schema.Path `json:"same_as,omitzero"`
}

// Encode returns the bytes of a snapshot. Equal sets give equal bytes.
func Encode(set *schema.Set) []byte { return encode(set, plainRole) }

func encode(set *schema.Set, as role) []byte {
	out := writer{foldRepeats: set.Kind == schema.TerraformProvider, spelled: map[schema.Facts][]byte{}}
	out.WriteByte('{')
	out.members(about{header{Marker, Version, as}, set.About, readingOf(set)})
	out.tests(set)
	out.open("contracts")
	for _, c := range set.Sorted() {
		out.open(c.ID.String())
		out.members(olderKeysOf(c))
		out.members(c.Traits)
		if c.Resources != nil {
			out.key("resources")
			_ = json.MarshalWrite(&out, c.Resources, oneLine)
		}
		out.asked(c.Questions)
		out.tree(c.Root, c.Tests())
		out.close()
	}
	out.close()
	if len(set.Definitions) > 0 {
		out.open("definitions")
		for _, name := range slices.Sorted(maps.Keys(set.Definitions)) {
			out.open(name)
			out.tree(set.Definitions[name], nil)
			out.close()
		}
		out.close()
	}
	out.WriteString("\n}\n")
	return out.Bytes()
}

// writer lays JSON out by hand, since no encoder keeps leaves on one line.
type writer struct {
	bytes.Buffer
	depth       int
	foldRepeats bool
	// spelled saves encoding the same few kinds of line over and over.
	spelled map[schema.Facts][]byte
}

func (w *writer) key(name string) {
	if w.Bytes()[w.Len()-1] != '{' {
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

var oneLine = json.JoinOptions(jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// members writes each member of a struct on a line of its own. Here and in
// tree, marshalling the model's own types into memory cannot fail.
func (w *writer) members(value any) {
	object, _ := json.Marshal(value, oneLine)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object))
	for _, _ = decoder.ReadToken(); decoder.PeekKind() == '"'; {
		name, _ := decoder.ReadToken()
		w.key(name.String())
		member, _ := decoder.ReadValue()
		w.Write(member)
	}
}

func (w *writer) tree(root *schema.Node, tests schema.Tests) {
	if root != nil {
		w.node(nil, root, newRepeats(root, w.foldRepeats), inherited{tests: tests})
	}
}

func (w *writer) node(path schema.Path, n *schema.Node, seen repeats, from inherited) {
	earlier := seen.earlier(path, n)
	w.key(path.String())
	if support := from.elide(n); earlier != nil || n.Enum != nil || !support.IsZero() {
		_ = json.MarshalWrite(w, line{Facts: n.Facts, Enum: n.Enum, Support: support, SameAs: earlier}, oneLine)
	} else {
		if w.spelled[n.Facts] == nil {
			w.spelled[n.Facts], _ = json.Marshal(line{Facts: n.Facts}, oneLine)
		}
		w.Write(w.spelled[n.Facts])
	}
	from = from.below(n, path)
	for step, child := range n.Children {
		if earlier == nil {
			w.node(append(path, step), child, seen, from)
		}
	}
}

// Reload returns a set as it would be after being saved and loaded, without touching the disk.
func Reload(set *schema.Set) (*schema.Set, error) { return Decode(Encode(set)) }

// ErrNewer marks a snapshot that a later drift wrote.
var ErrNewer = errors.New("upgrade drift to read it")

// unmarshal reads a file into a value whose header is at top.
func unmarshal[T any](data []byte, into *T, top *header) error {
	err := stream.Unmarshal(data, into, json.RejectUnknownMembers(true))
	if err != nil {
		// A later format need not parse as this one, but will start like it.
		_ = stream.Unmarshal(data, top)
	}
	if top.Format > Version {
		return fmt.Errorf("this snapshot has the newer format %d, and this drift reads up to %d; %w",
			top.Format, Version, ErrNewer)
	}
	return err
}

// Decode reads the bytes of a snapshot, or of one part.
func Decode(data []byte) (*schema.Set, error) {
	var stored file
	err := unmarshal(data, &stored, &stored.header)
	switch {
	case stored.Role == listRole:
		return nil, errors.New("this only lists the parts of a snapshot; name their folder, on this machine")
	case err != nil:
		return nil, err
	case stored.Drift != Marker || stored.Format < 1 || stored.Kind.Phrase() == "" || len(stored.Contracts)+len(stored.Definitions) == 0:
		return nil, errors.New("it lacks the header or the contracts of a drift snapshot")
	}
	set := schema.NewSet(stored.Kind)
	set.About = stored.About
	maps.Copy(set.Tests, stored.Tests)
	for name, lines := range stored.Definitions {
		set.Definitions[name], err = buildTree(lines, set.Kind)
		if err != nil {
			return nil, fmt.Errorf("definition %q: %w", name, err)
		}
	}
	for id, c := range stored.Contracts {
		root, err := buildTree(c.Paths, set.Kind)
		if err != nil {
			return nil, fmt.Errorf("contract %q: %w", id, err)
		}
		read := &schema.Contract{ID: id, Traits: c.Traits, Root: root, Resources: c.Resources}
		if set.Kind == schema.Responses {
			restore(read, c.Asked)
		}
		set.Add(read)
	}
	migrate(set, &stored)
	return set, nil
}

func buildTree(lines map[string]line, kind schema.Kind) (*schema.Node, error) {
	var root *schema.Node
	// A parent's path is a prefix of its child's, so it sorts first.
	for _, text := range slices.Sorted(maps.Keys(lines)) {
		path, err := schema.ParsePath(text)
		if err != nil {
			return nil, err
		}
		node := &schema.Node{Facts: lines[text].Facts, Enum: lines[text].Enum}
		node.SetSupport(lines[text].Support)
		if node.Types == 0 && !node.Sensitive && !kind.Declared() {
			return nil, fmt.Errorf("%s has no type", path)
		}
		if len(path) == 0 {
			root = node
			continue
		}
		parent := root.At(path[:len(path)-1])
		if parent == nil {
			return nil, fmt.Errorf("%s has no line for its parent", path)
		}
		parent.SetChild(path[len(path)-1], node)
	}
	return root, unfold(root, lines)
}
