package state

import (
	"cmp"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// attributes has the name of each attribute of a block, by each bare key that the bridge may give it. Names are
// compared bare, since snake_case and camelCase do not agree on where a number starts a word.
type attributes map[string]string

// pluralEndings are the ways in which the bridge may end the name of a list.
var pluralEndings = []struct{ one, several string }{
	{"", "s"}, {"", "es"}, {"y", "ies"}, {"is", "es"}, {"ex", "ices"}, {"ix", "ices"}, {"um", "a"}, {"on", "a"},
}

// attributesOf takes one block in several releases.
func attributesOf(blocks []*schema.Node) attributes {
	names := attributes{}
	for _, block := range blocks {
		for _, name := range block.FieldNames() {
			own := schema.BareKey(name)
			names[own] = name
			if block.Fields[name].Elem != nil {
				names.addPlurals(own, name)
			}
		}
	}
	return names
}

func (names attributes) addPlurals(singular, name string) {
	for _, ending := range pluralEndings {
		stem, fits := strings.CutSuffix(singular, ending.one)
		if plural := stem + ending.several; fits && names[plural] == "" {
			names[plural] = name
		}
	}
}

// count says how many of some bare keys are attributes.
func (names attributes) count(keys []string) (found int) {
	for _, key := range keys {
		if names[key] != "" {
			found++
		}
	}
	return found
}

// respell gives a value the keys of its attributes. It is described by a node for each release that has it.
// The bridge stores a list of one block as that block.
func respell(value any, described []*schema.Node) any {
	var nodes []*schema.Node
	for _, n := range described {
		nodes = append(nodes, cmp.Or(n.Elem, n))
	}
	switch v := value.(type) {
	case []any:
		elements := make([]any, len(v))
		for i, element := range v {
			elements[i] = respell(element, nodes)
		}
		return elements
	case map[string]any:
		names := attributesOf(nodes)
		object := map[string]any{}
		for key, member := range v {
			if name := names[schema.BareKey(key)]; name != "" {
				object[name] = respell(member, childrenOf(nodes, schema.Field(name)))
			} else {
				object[key] = respell(member, childrenOf(nodes, schema.AnyValue))
			}
		}
		return object
	}
	return value
}

func childrenOf(nodes []*schema.Node, step schema.Step) (children []*schema.Node) {
	for _, n := range nodes {
		if child := n.Child(step); child != nil {
			children = append(children, child)
		}
	}
	return children
}
