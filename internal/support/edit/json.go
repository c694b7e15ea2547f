package edit

import (
	"bytes"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// ParseJSON returns the first value of a text, or nil if that is not JSON.
func ParseJSON(data []byte) *Value {
	tokens := codec.JSONOf(data)
	holder := &Value{Type: schema.Array}
	open := holder
	depth := 0
	// member is set between a key and its value.
	var member *Value
	for depth > 0 || len(holder.Children) == 0 {
		token, spelling, err := tokens.Next()
		if err != nil || depth > schema.MaxDepth {
			return nil
		}
		end := int(tokens.Offset())
		if token == codec.Close {
			open.inner.end = end
			open.outer.end = end
			open = open.Parent
			depth--
			continue
		}
		at := span{end - max(1, len(spelling)), end}
		if token == codec.TextToken {
			at.start = end - len(spelling) - len(`""`)
			spelling = tokens.Unescape(spelling)
		}
		if member == nil {
			member = &Value{Parent: open, outer: at}
			open.Children = append(open.Children, member)
			if open.Type == schema.Object {
				member.Key = string(spelling)
				continue
			}
		}
		member.Type = typeOf(token, spelling)
		member.Text = string(spelling)
		member.inner = at
		member.outer.end = end
		if member.Type.Has(schema.Object | schema.Array) {
			open = member
			depth++
		}
		member = nil
	}
	root := holder.Children[0]
	root.Parent = nil
	return root
}

var tokenTypes = [...]schema.Types{
	codec.OpenObject: schema.Object, codec.OpenArray: schema.Array, codec.TextToken: schema.String,
	codec.NumberToken: schema.Integer, codec.BoolToken: schema.Bool, codec.NullToken: schema.Null,
}

func typeOf(token codec.Token, spelling []byte) schema.Types {
	if token == codec.NumberToken && bytes.ContainsAny(spelling, ".eE") {
		return schema.Number
	}
	return tokenTypes[token]
}
