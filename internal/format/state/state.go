// Package state reads Terraform state, raw or as `show -json` prints it or a
// plan, and Pulumi's stack exports and checkpoints.
package state

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/stream"
)

// Format is state in any of its forms.
var Format = document.Format{Name: "state", Matches: func(outline *document.Outline) bool { return decoderFor(outline) != nil }, Read: read}

// Instance is one stored resource. It holds secrets in the clear.
type Instance struct {
	Address string
	// Sort is schema.ResourceSort or schema.DataSort.
	Sort schema.Sort
	Type string
	// Provider is the type of its Terraform provider, such as aws.
	Provider      string
	SchemaVersion int64
	// Attributes is what a provider is sent, unless the state is so old as to be Flat.
	Attributes jsontext.Value
	Flat       map[string]string
	Private    []byte
	// Deposed marks the old half of a replacement.
	Deposed bool
	// values is Attributes decoded, with each secret replaced by infer.Hidden.
	values any
	// plain is Attributes without the wrappers of dynamic values, which were at unwrapped.
	plain     jsontext.Value
	unwrapped []schema.Path
	// shown means that Attributes never had those wrappers.
	shown bool
}

// Contract names the contract of the instance's type, in state and schema alike.
func (i Instance) Contract() schema.ID { return i.Sort.Of(i.Type) }

// Secrets returns the strings that the state marks as sensitive.
func (i Instance) Secrets() []string { return revealed(decodeValue(i.plain), i.values, false) }

// revealed lists the strings of plain that lie where masked has hidden them.
func revealed(plain, masked any, hidden bool) (texts []string) {
	hidden = hidden || masked == infer.Hidden
	switch v := plain.(type) {
	case string:
		if hidden {
			return []string{v}
		}
	case map[string]any:
		members, _ := masked.(map[string]any)
		for key, member := range v {
			texts = append(texts, revealed(member, members[key], hidden)...)
		}
	case []any:
		elements, _ := masked.([]any)
		if len(elements) < len(v) {
			elements = make([]any, len(v))
		}
		for i, element := range v {
			texts = append(texts, revealed(element, elements[i], hidden)...)
		}
	}
	return texts
}

var errEncrypted = errors.New("this state is encrypted; use the output of `tofu show -json`")

func decoderFor(outline *document.Outline) func([]byte) ([]Instance, error) {
	switch {
	case !outline.JSON:
	case outline.Has("version", "deployment.manifest") || outline.Has("version", "deployment.resources"),
		outline.Has("version", "checkpoint.stack", "checkpoint.latest"):
		return decodeStack
	case outline.Has("encrypted_data", "encryption_version") || outline.Has("encrypted_data", "lineage", "serial"):
		return func([]byte) ([]Instance, error) { return nil, errEncrypted }
	case outline.Has("format_version", "planned_values") || outline.Has("format_version", "prior_state") || outline.Has("format_version", "terraform_version", "resource_changes"):
		return decodePlan
	case outline.Has("format_version", "values.root_module") || outline.Has("format_version", "terraform_version", "values"):
		return decodeShown
	case outline.Has("version", "terraform_version", "serial") || outline.Has("version", "lineage") || outline.Has("version", "resources.mode", "resources.instances"):
		return decodeRaw
	}
	return nil
}

// Instances reads the instances of a state in any form, however it was saved.
func Instances(source io.Reader) ([]Instance, error) {
	text, err := stream.Text(source)
	if err != nil {
		return nil, err
	}
	data, err := (&document.Document{Reader: text}).Bytes()
	if err != nil {
		return nil, err
	}
	outline := document.NewOutline(data)
	if decode := decoderFor(outline); decode != nil {
		return decode(data)
	}
	if outline.Has("encrypted_data") {
		return nil, errEncrypted
	}
	if strings.Join(strings.Fields(string(data[:min(len(data), 100)])), "") == `{"format_version":"1.0"}` {
		return nil, nil // how `show -json` prints an empty state
	}
	return nil, errors.New("this is not state; use terraform.tfstate, or the output of `terraform show -json` or `pulumi stack export`")
}

func read(doc *document.Document) ([]*schema.Set, error) {
	instances, err := Instances(doc)
	if err != nil {
		return nil, err
	}
	set, err := shapes(instances, doc.Inference)
	switch {
	case err != nil || len(set.Contracts) > 0:
	case len(instances) > 0:
		err = errors.New("every resource of this state is in the flat form of Terraform 0.11, which has no types to inspect; run `terraform apply -refresh-only` to rewrite it")
	default:
		err = errors.New("this state holds no resource, so there is nothing to inspect")
	}
	return []*schema.Set{set}, err
}

// Holds reports whether the instance has a value at path that is neither null nor empty.
func (i Instance) Holds(path schema.Path) bool {
	return anyAt(i.values, path, isSet)
}

// Lacks reports whether the instance has the parent of path, but no value at it.
func (i Instance) Lacks(path schema.Path) bool {
	return len(path) > 0 && anyAt(i.values, path[:len(path)-1], func(parent any) bool {
		return parent != nil && !anyAt(parent, path[len(path)-1:], isSet)
	})
}

func isSet(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) > 0
	case map[string]any:
		return len(v) > 0
	}
	return value != nil && value != ""
}

// anyAt looks through lists where the path has none, and the reverse, since
// the state may be older than the schema's nesting.
func anyAt(value any, path schema.Path, holds func(any) bool) bool {
	if len(path) == 0 || value == infer.Hidden {
		return holds(value)
	}
	step := path[0]
	rest := path[1:]
	switch v := value.(type) {
	case []any:
		if step.Kind == schema.FieldStep {
			rest = path
		}
		for _, element := range v {
			if anyAt(element, rest, holds) {
				return true
			}
		}
	case map[string]any:
		if step == schema.AnyElem {
			return anyAt(v, rest, holds)
		}
		for key, member := range v {
			if (step == schema.AnyValue || key == step.Key) && anyAt(member, rest, holds) {
				return true
			}
		}
	}
	return false
}
