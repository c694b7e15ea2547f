package edit

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/schema"
)

// Splice replaces some bytes of a body.
type Splice struct {
	span
	with string
}

// With returns the body's bytes after the splices. One that lies within an earlier one is left out.
func (b *Body) With(splices ...Splice) []byte {
	splices = slices.SortedStableFunc(slices.Values(splices), func(x, y Splice) int { return cmp.Or(x.start-y.start, y.end-x.end) })
	var edited []byte
	at := 0
	for _, s := range splices {
		if s.start >= at {
			edited = append(append(edited, b.data[at:s.start]...), s.with...)
			at = s.end
		}
	}
	return append(edited, b.data[at:]...)
}

// Replace puts another spelling in a value's place: JSON, or the content of an element.
func (b *Body) Replace(v *Value, spelling string) Splice {
	if tag := b.text(v.outer); b.XML && v.inner.end == v.outer.end && strings.HasSuffix(tag, "/>") {
		name := strings.FieldsFunc(tag, func(r rune) bool { return strings.ContainsRune("</ \t\r\n", r) })[0]
		return Splice{v.outer, strings.TrimSuffix(tag, "/>") + ">" + spelling + "</" + name + ">"}
	}
	return Splice{v.inner, spelling}
}

// Quote spells a string as the body does.
func (b *Body) Quote(text string) string {
	if b.XML {
		var escaped bytes.Buffer
		_ = xml.EscapeText(&escaped, []byte(text)) // a buffer takes anything
		return escaped.String()
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced
	return string(quoted)
}

// Remove takes a member out. In JSON, no two of one object can go at once.
func (b *Body) Remove(v *Value) Splice {
	siblings := v.Parent.Children
	switch i := slices.Index(siblings, v); {
	case b.XML || len(siblings) == 1:
		return Splice{span: v.outer}
	case i == 0:
		return Splice{span: span{v.outer.start, siblings[1].outer.start}}
	default:
		return Splice{span: span{siblings[i-1].outer.end, v.outer.end}}
	}
}

// Insert adds a first member to an object, or with no key, a first element to an array.
func (b *Body) Insert(container *Value, key, spelling string) Splice {
	member := b.member(key, spelling)
	switch {
	case b.XML && strings.HasPrefix(key, schema.AttributePrefix):
		at := container.outer.start + strings.IndexAny(b.text(container.outer), " \t\r\n/>")
		return Splice{span{at, at}, member}
	case b.XML:
		return b.Replace(container, member+b.text(container.inner))
	case len(container.Children) > 0:
		member += ","
	}
	return Splice{span{container.inner.start + 1, container.inner.start + 1}, member}
}

func (b *Body) member(key, spelling string) string {
	switch name, isAttribute := strings.CutPrefix(key, schema.AttributePrefix); {
	case key == "" || b.XML && key == schema.TextKey:
		return spelling
	case !b.XML:
		return b.Quote(key) + ":" + spelling
	case isAttribute:
		return " " + name + `="` + spelling + `"`
	}
	return "<" + key + ">" + spelling + "</" + key + ">"
}

// Reverse swaps the places of values that have one parent.
func (b *Body) Reverse(values []*Value) []Splice {
	splices := make([]Splice, len(values))
	for i, v := range values {
		splices[i] = Splice{v.outer, b.text(values[len(values)-1-i].outer)}
	}
	return splices
}

func (b *Body) text(s span) string { return string(b.data[s.start:s.end]) }
