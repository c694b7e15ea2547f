package edit

import (
	"bytes"
	"encoding/xml"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// ParseXML returns an object whose one member is the top element, or nil if a text is not XML.
// It reads only UTF-8, since offsets in any other encoding would not be the body's.
func ParseXML(data []byte) *Value {
	decoder := xml.NewDecoder(codec.AsVersion10(bytes.NewReader(data)))
	whole := span{0, len(data)}
	root := &Value{Type: schema.Object, inner: whole, outer: whole}
	open := root
	depth := 0
	for depth > 0 || len(root.Children) == 0 {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil || depth > schema.MaxDepth {
			return nil
		}
		end := int(decoder.InputOffset())
		switch token := token.(type) {
		case xml.StartElement:
			element := &Value{Key: token.Name.Local, Type: schema.String, Parent: open}
			element.inner = span{end, end}
			element.outer = span{start, end}
			if !element.addAttributes(data, token.Attr) {
				return nil
			}
			open.Type = schema.Object
			open.Children = append(open.Children, element)
			open = element
			depth++
		case xml.CharData:
			open.Text += string(token)
		case xml.EndElement:
			open.inner.end = start
			open.outer.end = end
			open.Text = strings.TrimSpace(open.Text)
			open = open.Parent
			depth--
		}
	}
	return root
}

// addAttributes reports false for one with no space before it, which XML forbids and the decoder takes.
func (v *Value) addAttributes(data []byte, attributes []xml.Attr) bool {
	tag := data[:v.outer.end]
	from := v.outer.start
	for _, attribute := range attributes {
		// The decoder has checked the tag, in which each attribute has an = and then two like quotes.
		equals := from + bytes.IndexByte(tag[from:], '=')
		opening := equals + bytes.IndexAny(tag[equals:], `"'`)
		closing := opening + 1 + bytes.IndexByte(tag[opening+1:], tag[opening])
		name := bytes.LastIndexAny(bytes.TrimSpace(tag[:equals]), " \t\r\n")
		if name < from {
			return false
		}
		from = closing + 1
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			v.Type = schema.Object
			v.Children = append(v.Children, &Value{
				Key: schema.AttributePrefix + attribute.Name.Local, Type: schema.String, Parent: v, Text: attribute.Value,
				inner: span{opening + 1, closing}, outer: span{name, closing + 1},
			})
		}
	}
	return true
}
