// Package pulumi reads Pulumi package schemas. It takes one package, and gives a contract for its configuration, its
// provider, and each resource and function, with inputs and outputs apart. It assumes that the types of other
// packages are checked with those packages, and only notes them.
package pulumi

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Format is a package's schema, as JSON or YAML.
var Format = document.Format{Name: "pulumi", Matches: matches, Read: read}

// packageKey matches a key that only a package has, such as resources.aws:s3/bucket:Bucket.
var packageKey = lazy.Regexp(
	`^(?:(?:resources|functions|types)\.[\w-]+:[^:]*:[^:]+|config\.variables|provider\.inputProperties)$`)

func matches(outline *document.Outline) bool {
	return outline.Has("name") && outline.HasKey(packageKey())
}

type properties = map[string]*jsonschema.Schema

type packageSchema struct {
	Version string `json:"version"`
	Config  struct {
		Variables properties `json:"variables"`
		// Defaults, despite its name, lists the required variables.
		Defaults []string `json:"defaults"`
	} `json:"config"`
	Provider  *resource           `json:"provider"`
	Resources map[string]resource `json:"resources"`
	Functions map[string]function `json:"functions"`
	Types     properties          `json:"types"`
}

type resource struct {
	Properties         properties      `json:"properties"`
	Required           []string        `json:"required"`
	InputProperties    properties      `json:"inputProperties"`
	RequiredInputs     []string        `json:"requiredInputs"`
	DeprecationMessage jsonschema.Flag `json:"deprecationMessage"`
}

type function struct {
	Inputs             *jsonschema.Schema `json:"inputs"`
	Outputs            *jsonschema.Schema `json:"outputs"`
	ReturnType         *jsonschema.Schema `json:"returnType"`
	DeprecationMessage jsonschema.Flag    `json:"deprecationMessage"`
}

func object(fields properties, required []string) *jsonschema.Schema {
	if fields == nil {
		fields = properties{}
	}
	return &jsonschema.Schema{Properties: fields, Required: required}
}

func read(doc *document.Document) ([]*schema.Set, error) {
	values, err := doc.JSON()
	if err != nil {
		return nil, err
	}
	p, err := jsonschema.Decode[packageSchema](values[0], "the package")
	if err != nil {
		return nil, err
	}
	set := schema.NewSet(schema.PulumiPackage)
	set.Release = p.Version
	reader := jsonschema.NewReader(set, p.lookup)
	reader.KeepsDefaults = true
	reader.MapValues = &jsonschema.Schema{Type: jsonschema.Names{"string"}}
	add := func(id schema.ID, inputs, outputs *jsonschema.Schema, deprecated jsonschema.Flag) {
		sides := properties{
			schema.Inputs:  cmp.Or(inputs, object(nil, nil)),
			schema.Outputs: cmp.Or(outputs, object(nil, nil)),
		}
		root := reader.Node(object(sides, nil), jsonschema.Place{Name: id.String()})
		root.Deprecated = bool(deprecated)
		root.Fields[schema.Outputs].Output = true
		joinSides(root.Fields[schema.Inputs], root.Fields[schema.Outputs])
		set.Add(&schema.Contract{ID: id, Root: root})
	}
	resources := map[schema.ID]resource{{Sort: schema.ProviderSort}: *cmp.Or(p.Provider, &resource{})}
	for token, r := range p.Resources {
		resources[schema.ResourceSort.Of(token)] = r
	}
	for id, r := range resources {
		add(id, object(r.InputProperties, r.RequiredInputs), object(r.Properties, r.Required), r.DeprecationMessage)
	}
	for token, f := range p.Functions {
		add(schema.FunctionSort.Of(token), f.Inputs, cmp.Or(f.Outputs, f.ReturnType), f.DeprecationMessage)
	}
	config := reader.Node(object(p.Config.Variables, p.Config.Defaults), jsonschema.Place{Name: "config"})
	set.Add(&schema.Contract{ID: schema.ID{Sort: schema.ConfigSort}, Root: config})

	// A type that no resource uses is still part of every SDK.
	var types []*schema.Node
	for _, token := range slices.Sorted(maps.Keys(p.Types)) {
		types = append(types, reader.Node(&jsonschema.Schema{Ref: "#/types/" + url.PathEscape(token)}, jsonschema.Place{}))
	}
	if err := reader.Finish(types...); err != nil {
		return nil, err
	}
	concealDefaults(set)
	return []*schema.Set{set}, nil
}

// lookup does not use JSON pointers: tokens hold slashes, escaped or not.
func (p *packageSchema) lookup(ref, _ string) (*jsonschema.Schema, jsonschema.Place, error) {
	if unescaped, err := url.PathUnescape(ref); err == nil {
		ref = unescaped
	}
	token, isType := strings.CutPrefix(ref, "#/types/")
	if !isType {
		return builtIn(ref), jsonschema.Place{Name: ref}, nil
	}
	target := p.Types[token]
	if target == nil {
		return nil, jsonschema.Place{}, fmt.Errorf("the $ref %q %w", ref, jsonschema.ErrNoTarget)
	}
	if target.Enum == nil && target.Properties == nil {
		target = object(nil, nil)
	}
	return target, jsonschema.Place{Name: "type " + token}, nil
}

// builtIn returns the schema of one of Pulumi's own types, or of a resource. It is nil for another package's type.
func builtIn(ref string) *jsonschema.Schema {
	switch {
	case ref == "pulumi.json#/Any", ref == "pulumi.json#/Json":
		return &jsonschema.Schema{}
	case strings.HasPrefix(ref, "pulumi.json#"), strings.HasPrefix(ref, "#/resources/"), ref == "#/provider":
		return object(nil, nil)
	}
	return nil
}
