package stream

import "go.yaml.in/yaml/v3"

// expansion measures YAML as if its aliases were written out, in time linear in the text.
type expansion struct {
	limit int
	// anchors holds the size of each node that an alias can name.
	anchors map[*yaml.Node]int
}

// expandsPast reports whether a node, written out, is larger than limit or holds itself.
func expandsPast(node *yaml.Node, limit int) bool {
	return expansion{limit, map[*yaml.Node]int{}}.size(node) > limit
}

func (e expansion) size(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if size, known := e.anchors[node]; known {
		return size
	}
	if node.Anchor != "" {
		e.anchors[node] = e.limit + 1 // what an alias within it finds
	}
	size := len(node.Value) + len(`"",`)
	for _, child := range node.Content {
		size = min(size+e.size(child), e.limit+1)
	}
	if node.Anchor != "" {
		e.anchors[node] = size
	}
	return size
}
