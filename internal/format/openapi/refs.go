package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/stream"
)

// maxFiles bounds how many outside documents one description may pull in.
const maxFiles = 5000

// files resolves references within a description, which is the file "", and
// into the documents around it.
type files struct {
	open    func(reference string) ([]byte, error)
	roots   map[string]*value
	schemas map[string]*jsonschema.Schema
	// indexes are made for a file when something in it is first sought by name.
	indexes map[string]*index
}

// value is JSON whose members are split out when a pointer first enters it.
type value struct {
	raw     jsontext.Value
	members map[string]*value
}

func newFiles(root jsontext.Value, open func(string) ([]byte, error)) *files {
	return &files{open: open, roots: map[string]*value{"": {raw: root}}, schemas: map[string]*jsonschema.Schema{}, indexes: map[string]*index{}}
}

func (v *value) member(key string) *value {
	if v.members == nil {
		v.members = map[string]*value{}
		var object map[string]jsontext.Value
		var array []jsontext.Value
		// A scalar has no members, which the caller reports.
		_, _ = stream.Unmarshal(v.raw, &object), stream.Unmarshal(v.raw, &array)
		for name, raw := range object {
			v.members[name] = &value{raw: raw}
		}
		for i, raw := range array {
			v.members[strconv.Itoa(i)] = &value{raw: raw}
		}
	}
	return v.members[key]
}

// find returns what ref points to, which is nil if it lies outside and is not followed.
func (f *files) find(ref, base string) (name string, raw jsontext.Value, file string, err error) {
	file, pointer, _ := strings.Cut(ref, "#")
	// A schema can give itself an address, which is then no other document.
	within, identified := "", false
	if file != "" {
		within, identified = f.index(base).ids[file]
	}
	if identified {
		file = base
	} else {
		file = resolveFile(base, file)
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
	name = withoutCredentials(file) + "#" + pointer
	if target == nil {
		return name, nil, file, err
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		if target = target.member(token); target == nil {
			return name, nil, file, fmt.Errorf("the $ref %q %w", name, jsonschema.ErrNoTarget)
		}
	}
	return name, target.raw, file, nil
}

func resolveFile(base, file string) string {
	address, err := url.Parse(base)
	switch {
	case file == "":
		return base
	case err == nil && address.IsAbs():
		if resolved, err := address.Parse(file); err == nil {
			return resolved.String()
		}
	case !strings.Contains(file, "://") && !path.IsAbs(file):
		return path.Join(path.Dir(base), file)
	}
	return file
}

func withoutCredentials(file string) string {
	address, err := url.Parse(file)
	if err != nil || !address.IsAbs() {
		return file
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

func (f *files) root(file string) (*value, error) {
	if root := f.roots[file]; root != nil || f.open == nil {
		return root, nil
	}
	if len(f.roots) > maxFiles {
		return nil, fmt.Errorf("it refers to more than the limit of %d other documents; bundle them", maxFiles)
	}
	data, err := f.open(file)
	var values []jsontext.Value
	if err == nil {
		values, err = stream.AsJSON(data)
	}
	if err != nil || len(values) == 0 {
		return nil, fmt.Errorf("its $ref to %s: %w", withoutCredentials(file), cmp.Or(err, jsonschema.ErrNoTarget))
	}
	f.roots[file] = &value{raw: values[0]}
	return f.roots[file], nil
}

func (f *files) lookup(ref, base string) (string, *jsonschema.Schema, string, error) {
	name, raw, file, err := f.find(ref, base)
	if raw != nil && f.schemas[name] == nil {
		f.schemas[name], err = jsonschema.Decode[jsonschema.Schema](raw, name)
	}
	return name, f.schemas[name], file, err
}

// Properties implements jsonschema.Library.
func (f *files) Properties(ref, base string) (string, jsonschema.Properties, string, error) {
	name, raw, file, err := f.find(ref, base)
	if raw == nil {
		return name, nil, file, err
	}
	properties, err := jsonschema.Decode[jsonschema.Properties](raw, name)
	if err != nil {
		return name, nil, file, err
	}
	return name, *properties, file, nil
}

// Subtypes implements jsonschema.Library. They are those that the mapping
// names, and those of the same file that extend the schema, at any remove.
func (f *files) Subtypes(name string, discriminator *jsonschema.Discriminator, base string) []string {
	_, pointer, _ := strings.Cut(name, "#")
	refs, known := []string{"#" + pointer}, map[string]bool{"#" + pointer: true}
	add := func(ref string) {
		if !known[ref] {
			known[ref], refs = true, append(refs, ref)
		}
	}
	for _, target := range discriminator.Targets() {
		if named := "#/components/schemas/" + target; f.has(named, base) {
			target = named
		}
		// Published mappings outlive the schemas that they name.
		if !strings.HasPrefix(target, "#") && strings.ContainsAny(target, "./") || f.has(target, base) {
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
	_, raw, _, _ := f.find(ref, base)
	return raw != nil
}
