package stream

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/schema"
)

// Expansion bounds YAML as if its aliases were written out, in time linear in the
// text. What it has admitted can be walked with Target and Members, and no further care.
type Expansion struct {
	growth     Size
	mostLevels int
	left       int
	// anchors holds the extent of each node that an alias can name.
	anchors map[*yaml.Node]extent
}

type extent struct{ size, levels int }

// NewExpansion lets a text of some length grow by growth.
func NewExpansion(length int, growth Size, mostLevels int) *Expansion {
	// A node is counted with the punctuation that JSON would give it, which can treble the shortest.
	return &Expansion{growth: growth, mostLevels: mostLevels, left: 3*length + int(growth), anchors: map[*yaml.Node]extent{}}
}

// Admit counts a node towards the limit, and fails once that is passed, or if the node holds itself.
func (e *Expansion) Admit(node *yaml.Node) error {
	whole := e.measure(node)
	e.left -= whole.size
	if e.left >= 0 && whole.levels <= e.mostLevels {
		return nil
	}
	limit := fmt.Sprintf("with its aliases expanded, the YAML is past the limit of %s of growth or %d levels; write the repeated parts out", e.growth, e.mostLevels)
	return &LineError{Line: node.Line, Err: schema.LimitError(limit)}
}

func (e *Expansion) measure(node *yaml.Node) extent {
	node = Target(node)
	if known, measured := e.anchors[node]; measured {
		return known
	}
	if node.Anchor != "" {
		e.anchors[node] = extent{size: e.left + 1} // what an alias within it finds
	}
	whole := extent{size: len(node.Value) + len(`"",`)}
	for _, child := range node.Content {
		below := e.measure(child)
		whole = extent{min(whole.size+below.size, e.left+1), max(whole.levels, below.levels+1)}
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

// Members lists a mapping's own keys, and then those that << brings in, under what name makes of each.
// Of two with one name the first counts; repeated is told of any that one mapping spells out twice.
func Members(mapping *yaml.Node, name func(string) string, repeated func(again, first *yaml.Node)) (members []Member) {
	type origin struct{ mapping, key *yaml.Node }
	origins := map[string]origin{}
	var add func(node *yaml.Node)
	add = func(node *yaml.Node) {
		node = Target(node)
		merged := node.Content
		if node.Kind == yaml.MappingNode {
			merged = nil
			for i := 0; i+1 < len(node.Content); i += 2 {
				member := Member{name(node.Content[i].Value), node.Content[i], Target(node.Content[i+1])}
				switch first, known := origins[member.Name]; {
				case member.Key.ShortTag() == "!!merge":
					merged = append(merged, member.Value)
				case !known:
					members = append(members, member)
					origins[member.Name] = origin{node, member.Key}
				case first.mapping == node && first.key != member.Key:
					repeated(member.Key, first.key)
				}
			}
		}
		for _, source := range merged {
			add(source)
		}
	}
	add(mapping)
	return members
}
