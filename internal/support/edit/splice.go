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
	// removed and into are set for a member that goes, and for one that comes. Their commas depend on
	// what else happens to the same container, so With works those out.
	removed, into *Value
}

// With returns the body's bytes after the splices. One that lies within another is left out.
func (b *Body) With(splices ...Splice) []byte {
	splices = b.placed(splices)
	slices.SortStableFunc(splices, func(x, y Splice) int {
		// Of two that start together, an insertion comes first, and then the longer.
		return cmp.Or(x.start-y.start, min(x.length(), 1)-min(y.length(), 1), y.length()-x.length())
	})
	var edited []byte
	at := 0
	for _, s := range splices {
		if s.start < at {
			continue
		}
		edited = append(edited, b.data[at:s.start]...)
		edited = append(edited, s.with...)
		at = s.end
	}
	return append(edited, b.data[at:]...)
}

func (s span) length() int { return s.end - s.start }

// placed gives each removal and insertion its span.
func (b *Body) placed(splices []Splice) []Splice {
	var placed []Splice
	removed := map[*Value]bool{}
	inserted := map[*Value][]string{}
	containers := map[*Value]bool{}
	for _, s := range splices {
		switch {
		case s.removed != nil:
			removed[s.removed] = true
			containers[s.removed.Parent] = true
		case s.into != nil:
			inserted[s.into] = append(inserted[s.into], s.with)
			containers[s.into] = true
		default:
			placed = append(placed, s)
		}
	}
	for container := range containers {
		removals, anyKept := b.removals(container, removed)
		placed = append(placed, removals...)
		if members := inserted[container]; len(members) > 0 {
			placed = append(placed, b.insertion(container, members, anyKept))
		}
	}
	return placed
}

// removals takes with each member of JSON the comma before it, or if no member stays before it, the one after.
func (b *Body) removals(container *Value, removed map[*Value]bool) (splices []Splice, anyKept bool) {
	members := container.Children
	for i, member := range members {
		if !removed[member] {
			anyKept = true
			continue
		}
		gone := member.outer
		switch {
		case b.XML:
		case anyKept:
			gone.start = members[i-1].outer.end
		case i+1 < len(members):
			gone.end = members[i+1].outer.start
		}
		splices = append(splices, Splice{span: gone})
	}
	return splices, anyKept
}

func (b *Body) insertion(container *Value, members []string, anyKept bool) Splice {
	switch {
	case b.isSelfClosing(container):
		return b.Replace(container, strings.Join(members, ""))
	case b.XML:
		return insertAt(container.inner.start, strings.Join(members, ""))
	case anyKept:
		return insertAt(container.inner.start+1, strings.Join(members, ",")+",")
	}
	return insertAt(container.inner.start+1, strings.Join(members, ","))
}

func insertAt(offset int, text string) Splice { return Splice{span: span{offset, offset}, with: text} }

// Replace puts another spelling in a value's place: JSON, or the content of an element.
func (b *Body) Replace(v *Value, spelling string) Splice {
	if !b.isSelfClosing(v) {
		return Splice{span: v.inner, with: spelling}
	}
	tag := b.Spelling(v)
	name := strings.FieldsFunc(tag, func(r rune) bool { return strings.ContainsRune("</ \t\r\n", r) })[0]
	return Splice{span: v.outer, with: strings.TrimSuffix(tag, "/>") + ">" + spelling + "</" + name + ">"}
}

func (b *Body) isSelfClosing(v *Value) bool {
	return b.XML && v.inner.end == v.outer.end && bytes.HasSuffix(b.data[:v.outer.end], []byte("/>"))
}

// Remove takes a member out.
func (b *Body) Remove(v *Value) Splice { return Splice{removed: v} }

// Insert adds a first member to an object, or with no key, a first element to an array.
// In XML, with no key, the spelling goes in as it is, at the start of the container.
func (b *Body) Insert(container *Value, key, spelling string) Splice {
	member := b.SpellMember(key, spelling)
	if b.XML && strings.HasPrefix(key, schema.AttributePrefix) {
		afterName := strings.IndexAny(b.Spelling(container), " \t\r\n/>")
		return insertAt(container.outer.start+afterName, member)
	}
	return Splice{into: container, with: member}
}

// Reverse swaps the places of values that have one parent.
func (b *Body) Reverse(values []*Value) []Splice {
	splices := make([]Splice, len(values))
	for i, v := range values {
		splices[i] = Splice{span: v.outer, with: b.Spelling(values[len(values)-1-i])}
	}
	return splices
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

// SpellMember spells a key with its value, as the body does.
func (b *Body) SpellMember(key, spelling string) string {
	name, isAttribute := strings.CutPrefix(key, schema.AttributePrefix)
	switch {
	case key == "" || b.XML && key == schema.TextKey:
		return spelling
	case !b.XML:
		return b.Quote(key) + ":" + spelling
	case isAttribute:
		return " " + name + `="` + spelling + `"`
	}
	return "<" + key + ">" + spelling + "</" + key + ">"
}

// Spelling returns a value as it is written, with its key or its tags.
func (b *Body) Spelling(v *Value) string { return string(b.data[v.outer.start:v.outer.end]) }

// Content returns a value as it is written, without those.
func (b *Body) Content(v *Value) string { return string(b.data[v.inner.start:v.inner.end]) }
