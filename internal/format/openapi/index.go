package openapi

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// index has what a pointer cannot find in one file.
type index struct {
	// anchors and ids map each $anchor and $id to the pointer of its schema.
	anchors, ids map[string]string
	// children maps a reference to the named schemas whose allOf has it.
	children map[string][]string
}

// extension matches the place of a $ref by which a named schema extends another, and captures that schema.
var extension = lazy.Regexp(`^((?:/components/schemas|/definitions|/\$defs)/[^/]+)/allOf/\d+/\$ref$`)

func (f *files) index(file string) *index {
	if f.indexes[file] == nil {
		f.indexes[file] = newIndex(f.roots[file].raw)
	}
	return f.indexes[file]
}

func newIndex(raw jsontext.Value) *index {
	x := &index{anchors: map[string]string{}, ids: map[string]string{}, children: map[string][]string{}}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), stream.Lenient...)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return x // its end, since the file has been parsed before
		}
		container, position := decoder.StackIndex(decoder.StackDepth())
		isKey := container == '{' && position%2 == 1
		if isKey && token.Kind() == '"' {
			x.member(token.String(), decoder)
		}
	}
}

func (x *index) member(key string, decoder *jsontext.Decoder) {
	if key == "" || key[0] != '$' || decoder.PeekKind() != '"' {
		return
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return
	}
	value := token.String()
	at := decoder.StackPointer()
	switch key {
	case "$anchor", "$dynamicAnchor":
		x.anchors[value] = string(at.Parent())
	case "$id":
		x.ids[value] = string(at.Parent())
	case "$ref":
		if match := extension().FindStringSubmatch(string(at)); match != nil {
			x.children[value] = append(x.children[value], "#"+match[1])
		}
	}
}
