package document

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// Outline is the upper levels of the start of a document: enough to tell its format.
type Outline struct {
	// Head is the start of the text.
	Head []byte
	// JSON is set if the text starts like an object or array.
	JSON bool
	// Open is set if more of the text could add keys.
	Open bool
	// keys maps "key", and "key.key" for an object or the first of an array of
	// them, to the value there if it is a short scalar. The keys of an array at
	// the top start with "[].".
	keys map[string]string
}

// NewOutline outlines head, which may end anywhere.
func NewOutline(head []byte) *Outline {
	outline := &Outline{Head: head, keys: map[string]string{}}
	text := bytes.TrimLeft(head, " \t\r\n")
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), stream.Lenient...)
	switch {
	case bytes.HasPrefix(text, []byte("{")):
		outline.JSON = true
		err := outline.readValue(decoder, "", outlineLevels)
		outline.Open = err != nil // it was cut off before the object's end
	case bytes.HasPrefix(text, []byte("[")):
		outline.JSON = true
		_ = outline.readValue(decoder, "[]", outlineLevels) // only its first element counts, so more text adds nothing
	default:
		outline.readYAML(text)
		outline.Open = true
	}
	return outline
}

// Has reports whether the document has all the given keys.
func (o *Outline) Has(keys ...string) bool {
	for _, key := range keys {
		if _, found := o.keys[key]; !found {
			return false
		}
	}
	return true
}

// Value returns the scalar at key, without quotes.
func (o *Outline) Value(key string) string { return o.keys[key] }

// HasKey reports whether any key matches pattern.
func (o *Outline) HasKey(pattern *regexp.Regexp) bool {
	for key := range o.keys {
		if pattern.MatchString(key) {
			return true
		}
	}
	return false
}

// HasOnly reports whether every key matches pattern.
func (o *Outline) HasOnly(pattern *regexp.Regexp) bool {
	for key := range o.keys {
		if !pattern.MatchString(key) {
			return false
		}
	}
	return true
}

// No format needs more than this to be told, so an outline stays small whatever the document is.
const (
	outlineLevels  = 2
	maxOutlineKeys = 20_000
	maxScalar      = 100
)

func (o *Outline) readValue(decoder *jsontext.Decoder, key string, levels int) error {
	kind := decoder.PeekKind()
	if kind != '{' && kind != '[' {
		value, err := decoder.ReadValue()
		if len(value) <= maxScalar && len(o.keys) < maxOutlineKeys {
			o.keys[key] = strings.Trim(string(value), `"`)
		}
		return err
	}
	if levels == 0 {
		return decoder.SkipValue()
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for first := true; decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; first = false {
		var err error
		switch {
		case kind == '{':
			err = o.readMember(decoder, key, levels-1)
		case first && decoder.PeekKind() == '{':
			err = o.readValue(decoder, key, levels)
		default:
			err = decoder.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func (o *Outline) readMember(decoder *jsontext.Decoder, parent string, levels int) error {
	name, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	key := strings.TrimPrefix(parent+"."+name.String(), ".")
	if len(o.keys) < maxOutlineKeys {
		o.keys[key] = ""
	}
	return o.readValue(decoder, key, levels)
}

var yamlKey = lazy.Regexp(`^(- |  )?["']?([\w./:-]+?)["']?:(?:\s+["']?([^\s"'#]*)|$)`)

// readYAML looks at lines only, since a parser cannot read half a document.
func (o *Outline) readYAML(text []byte) {
	const longestLine = 300
	parent := ""
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if bytes.HasPrefix(line, []byte("   ")) || len(o.keys) >= maxOutlineKeys {
			continue
		}
		match := yamlKey().FindSubmatch(line[:min(len(line), longestLine)])
		switch {
		case match == nil:
		case len(match[1]) == 0:
			parent = string(match[2])
			o.keys[parent] = string(match[3])
		default:
			o.keys[parent+"."+string(match[2])] = string(match[3])
		}
	}
}
