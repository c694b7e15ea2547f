package stream

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/schema"
)

// Expansion guards against YAML whose aliases would expand without bound. It measures a node as if they were
// written out, in time linear in the text. A node that it has admitted is safe to walk with Target and Members.
type Expansion struct {
	growth     Size
	mostLevels int
	// left is how many more bytes can be admitted.
	left int
	// anchors holds the extent of each node that an alias can name.
	anchors map[*yaml.Node]extent
}

type extent struct{ size, levels int }

// NewExpansion lets a text of some length grow by growth.
func NewExpansion(length int, growth Size, mostLevels int) *Expansion {
	// A node is counted with the punctuation that JSON would give it, which can treble the shortest.
	left := 3*length + int(growth)
	return &Expansion{growth: growth, mostLevels: mostLevels, left: left, anchors: map[*yaml.Node]extent{}}
}

// Admit counts a node towards the limit, and fails once that is passed, or if the node holds itself.
func (e *Expansion) Admit(node *yaml.Node) error {
	whole := e.measure(node)
	e.left -= whole.size
	if e.left >= 0 && whole.levels <= e.mostLevels {
		return nil
	}
	limit := fmt.Sprintf("with its aliases expanded, the YAML is past the limit of %s of growth or %d levels; "+
		"write the repeated parts out", e.growth, e.mostLevels)
	return &LineError{Line: node.Line, Err: schema.LimitError(limit)}
}

func (e *Expansion) measure(node *yaml.Node) extent {
	node = Target(node)
	if known, measured := e.anchors[node]; measured {
		return known
	}
	if node.Anchor != "" {
		e.anchors[node] = extent{size: e.left + 1} // so that a node which holds itself is too large
	}
	whole := extent{size: len(node.Value) + len(`"",`)}
	for _, child := range node.Content {
		below := e.measure(child)
		whole = extent{size: min(whole.size+below.size, e.left+1), levels: max(whole.levels, below.levels+1)}
	}
	if node.Anchor != "" {
		e.anchors[node] = whole
	}
	return whole
}

// Target returns the node that an alias names, and any other as it is.
func Target(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Member is one key of a mapping.
type Member struct {
	Name       string
	Key, Value *yaml.Node
}

// Members lists a mapping's own keys, and then those that << brings in. name gives the name that a key counts under.
// Of two keys with one name the first wins, and repeated is called if one mapping spells out both.
func Members(mapping *yaml.Node, name func(string) string, repeated func(again, first *yaml.Node)) []Member {
	list := memberList{name: name, repeated: repeated, origins: map[string]origin{}}
	list.add(mapping)
	return list.members
}

type memberList struct {
	name     func(string) string
	repeated func(again, first *yaml.Node)
	members  []Member
	origins  map[string]origin
}

// origin is where a name was first written.
type origin struct{ mapping, key *yaml.Node }

// add takes a mapping, or the list of mappings after a <<.
func (l *memberList) add(node *yaml.Node) {
	node = Target(node)
	merged := node.Content
	if node.Kind == yaml.MappingNode {
		merged = l.addOwn(node)
	}
	for _, source := range merged {
		l.add(source)
	}
}

// addOwn adds the keys that a mapping spells out, and returns what it merges in.
func (l *memberList) addOwn(mapping *yaml.Node) (merged []*yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		member := Member{Name: l.name(key.Value), Key: key, Value: Target(mapping.Content[i+1])}
		first, known := l.origins[member.Name]
		switch {
		case key.ShortTag() == "!!merge":
			merged = append(merged, member.Value)
		case !known:
			l.members = append(l.members, member)
			l.origins[member.Name] = origin{mapping: mapping, key: key}
		case first.mapping == mapping && first.key != key:
			l.repeated(key, first.key)
		}
	}
	return merged
}
