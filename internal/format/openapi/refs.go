package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/support/stream"
)

// files resolves references within a description, which is the file "", and
// into the documents around it.
type files struct {
	open    document.Opener
	roots   map[string]*value
	schemas map[string]*jsonschema.Schema
	// indexes are made for a file when something in it is first sought by name.
	indexes map[string]*index
	// err is the first failure to open a file, after which no other is waited for.
	err error
}

// value is JSON whose members are split out when a pointer first enters it.
type value struct {
	raw     jsontext.Value
	members map[string]*value
}

func newFiles(root jsontext.Value, open document.Opener) *files {
	return &files{
		open:    open,
		roots:   map[string]*value{"": {raw: root}},
		schemas: map[string]*jsonschema.Schema{},
		indexes: map[string]*index{},
	}
}

func (v *value) member(key string) *value {
	if v.members == nil {
		v.members = map[string]*value{}
		var object map[string]jsontext.Value
		var array []jsontext.Value
		// A scalar has no members, which the caller reports.
		_ = stream.Unmarshal(v.raw, &object)
		_ = stream.Unmarshal(v.raw, &array)
		for name, raw := range object {
			v.members[name] = &value{raw: raw}
		}
		for i, raw := range array {
			v.members[strconv.Itoa(i)] = &value{raw: raw}
		}
	}
	return v.members[key]
}

// find returns what ref points to.
func (f *files) find(ref, base string) (jsontext.Value, jsonschema.Place, error) {
	file, pointer, _ := strings.Cut(ref, "#")
	// A schema can give itself an address, which is then no other document.
	within := ""
	identified := false
	if file != "" {
		within, identified = f.index(base).ids[file]
	}
	if identified {
		file = base
	} else {
		file = jsonschema.ResolveFile(base, file)
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	target, err := f.root(file)
	if pointer == "" || strings.HasPrefix(pointer, "/") {
		pointer = within + pointer
	} else if target != nil {
		pointer = cmp.Or(f.index(file).anchors[pointer], pointer)
	}
	at := jsonschema.Place{Base: file, Name: jsonschema.WithoutCredentials(file) + "#" + pointer}
	if target == nil {
		return nil, at, err
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		target = target.member(token)
		if target == nil {
			return nil, at, fmt.Errorf("the $ref %q %w", at.Name, jsonschema.ErrNoTarget)
		}
	}
	return target.raw, at, nil
}

func (f *files) root(file string) (*value, error) {
	if root := f.roots[file]; root != nil {
		return root, nil
	}
	if f.err != nil {
		return nil, f.err
	}
	if len(f.roots) > document.MaxParts {
		return nil, fmt.Errorf("it refers to more than the limit of %d other documents; bundle them", document.MaxParts)
	}
	raw, err := f.open.JSON(file)
	if err != nil {
		f.err = fmt.Errorf("its $ref to %s: %w", jsonschema.WithoutCredentials(file), err)
		return nil, f.err
	}
	f.roots[file] = &value{raw: raw}
	return f.roots[file], nil
}

// lookup is a jsonschema.Lookup. It decodes each schema once.
func (f *files) lookup(ref, base string) (*jsonschema.Schema, jsonschema.Place, error) {
	raw, at, err := f.find(ref, base)
	if raw != nil && f.schemas[at.Name] == nil {
		f.schemas[at.Name], err = jsonschema.Decode[jsonschema.Schema](raw, at.Name)
	}
	return f.schemas[at.Name], at, err
}

// Properties implements jsonschema.Library.
func (f *files) Properties(ref, base string) (jsonschema.Properties, jsonschema.Place, error) {
	raw, at, err := f.find(ref, base)
	if err != nil {
		return nil, at, err
	}
	properties, err := jsonschema.Decode[jsonschema.Properties](raw, at.Name)
	if err != nil {
		return nil, at, err
	}
	return *properties, at, nil
}

// Subtypes implements jsonschema.Library. They are those that the mapping
// names, and those of the same file that extend the schema, at any remove.
func (f *files) Subtypes(name string, discriminator *jsonschema.Discriminator, base string) []string {
	_, pointer, _ := strings.Cut(name, "#")
	refs := []string{"#" + pointer}
	known := map[string]bool{"#" + pointer: true}
	add := func(ref string) {
		if !known[ref] {
			known[ref] = true
			refs = append(refs, ref)
		}
	}
	for _, target := range discriminator.Targets() {
		if named := "#/components/schemas/" + target; f.has(named, base) {
			target = named
		}
		// Published mappings outlive the schemas that they name.
		isElsewhere := !strings.HasPrefix(target, "#") && (strings.Contains(target, "/") || jsonschema.NamesFile(target))
		if isElsewhere || f.has(target, base) {
			add(target)
		}
	}
	for i := 0; i < len(refs); i++ {
		for _, child := range f.index(base).children[refs[i]] {
			add(child)
		}
	}
	return slices.Sorted(slices.Values(refs[1:]))
}

func (f *files) has(ref, base string) bool {
	if !strings.HasPrefix(ref, "#") {
		return false
	}
	raw, _, _ := f.find(ref, base)
	return raw != nil
}

type link struct {
	Ref string `json:"$ref"`
}

func isReference(raw jsontext.Value) bool {
	l, err := jsonschema.Decode[link](raw, "")
	return err == nil && l.Ref != ""
}

// follow decodes a part of the description, which may be a reference to one. It also returns the file that has it.
func follow[T any](r reader, raw jsontext.Value, base, what string) (*T, string, error) {
	if raw == nil {
		return new(T), base, nil
	}
	for range jsonschema.MostHops {
		link, err := jsonschema.Decode[link](raw, what)
		if err != nil {
			return nil, "", err
		}
		if link.Ref == "" {
			value, err := jsonschema.Decode[T](raw, what)
			return value, base, err
		}
		target, at, err := r.files.find(link.Ref, base)
		if err != nil {
			return nil, "", err
		}
		raw = target
		base = at.Base
	}
	return nil, "", fmt.Errorf("the references of %s go round in a circle; correct them", what)
}
