// Package crd reads Kubernetes custom resource definitions. It takes manifests, or what kubectl get prints, and
// gives a contract for each definition and one for each version that it serves. It assumes that manifests of other
// kinds may lie among them, and passes those over.
package crd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// Format is any number of manifests, of which only the CRDs are read.
var Format = document.Format{Name: "crd", Matches: matches, Read: read}

const (
	group = "apiextensions.k8s.io/"
	kind  = "CustomResourceDefinition"
)

var inYAML = lazy.Regexp(`(?m)^(?:- |  |  - |    )?kind: +["']?` + kind + `\b`)

func matches(outline *document.Outline) bool {
	if outline.JSON {
		return strings.HasPrefix(outline.Value("apiVersion"), group) ||
			strings.HasPrefix(outline.Value("items.apiVersion"), group)
	}
	return inYAML().Match(outline.Head) || outline.Has("apiVersion", "kind")
}

// ErrNone is for whole manifests of other kinds, which often lie beside CRDs.
var ErrNone = errors.New("none of these manifests is a " + kind + ", the only kind that drift reads; " +
	"name the files that hold those")

// PartialError is for a CRD without versions: a patch if the whole lies beside it, and otherwise cut short.
type PartialError struct{ Name, lacks string }

func (e PartialError) Error() string {
	return fmt.Sprintf("%s has no %s, so the file may be cut short; get it again", e.Name, e.lacks)
}

type manifest struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Items      []jsontext.Value `json:"items"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec jsontext.Value `json:"spec"`
}

type validation struct {
	Schema *jsonschema.Schema `json:"openAPIV3Schema"`
}

type version struct {
	Name       string          `json:"name"`
	Served     *bool           `json:"served"`
	Storage    bool            `json:"storage"`
	Deprecated jsonschema.Flag `json:"deprecated"`
	Schema     validation      `json:"schema"`
}

type spec struct {
	Scope    string    `json:"scope"`
	Versions []version `json:"versions"`
	// Version and Validation are how v1beta1 gave one for all.
	Version    string     `json:"version"`
	Validation validation `json:"validation"`
}

type reader struct {
	set     *schema.Set
	schemas *jsonschema.Reader
}

func read(doc *document.Document) ([]*schema.Set, error) {
	values, err := doc.JSON()
	if err != nil {
		return nil, err
	}
	r := reader{set: schema.NewSet(schema.CRD)}
	r.schemas = jsonschema.NewReader(r.set, refuseReference)
	r.schemas.DefaultsFill = true
	r.schemas.Constrained = true
	if err := r.manifests(values, ""); err != nil {
		return nil, err
	}
	if len(r.set.Contracts) == 0 {
		return nil, ErrNone
	}
	return []*schema.Set{r.set}, r.schemas.Finish()
}

// manifests reads the definitions among values. The items of a CustomResourceDefinitionList have no kind of their
// own, so theirs is implied.
func (r reader) manifests(values []jsontext.Value, implied string) error {
	for i, value := range values {
		if value.Kind() != '{' {
			continue
		}
		m, err := jsonschema.Decode[manifest](value, fmt.Sprint("manifest ", i+1))
		switch {
		case err != nil:
		case cmp.Or(m.Kind, implied) == kind:
			err = r.definition(m)
		case strings.HasPrefix(m.APIVersion, group) && strings.HasPrefix(kind, m.Kind):
			err = fmt.Errorf("manifest %d stops before its kind, so the file may be cut short; get it again", i+1)
		default:
			err = r.manifests(m.Items, strings.TrimSuffix(m.Kind, "List"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// definition adds a contract for the manifest, and one for each served version.
func (r reader) definition(m *manifest) error {
	whole := &schema.Contract{ID: schema.CRDSort.Of(m.Metadata.Name)}
	if m.Metadata.Name == "" {
		return errors.New("a " + kind + " has no name, so the file may be cut short; get it again")
	}
	if m.Spec == nil {
		return PartialError{Name: m.Metadata.Name, lacks: "spec"}
	}
	if r.set.Contracts[whole.ID] != nil {
		return fmt.Errorf("%s is defined twice; keep one", m.Metadata.Name)
	}
	s, err := jsonschema.Decode[spec](m.Spec, m.Metadata.Name)
	if err != nil {
		return err
	}
	whole.Scope = s.Scope
	if len(s.Versions) == 0 && s.Version != "" {
		s.Versions = []version{{Name: s.Version, Storage: true}}
	}
	if len(s.Versions) == 0 {
		return PartialError{Name: m.Metadata.Name, lacks: "storage version"}
	}
	for _, v := range s.Versions {
		if v.Storage {
			whole.Storage = v.Name
		}
		if v.Served == nil || *v.Served {
			r.version(whole.ID, v, s.Validation)
		}
	}
	if whole.Storage == "" {
		return fmt.Errorf("%s has no storage version, so the file may be cut short; get it again", m.Metadata.Name)
	}
	whole.SizeOver = largestLimitPassed(m.Spec)
	r.set.Add(whole)
	return nil
}

// version adds the contract of one version. shared is the schema of those that have none of their own.
func (r reader) version(id schema.ID, v version, shared validation) {
	id.Version = v.Name
	root := r.schemas.Node(cmp.Or(v.Schema.Schema, shared.Schema), jsonschema.Place{Name: id.String()})
	root.Deprecated = bool(v.Deprecated)
	if root.Fields["status"] != nil {
		root.Fields["status"].Output = true
	}
	r.set.Add(&schema.Contract{ID: id, Root: root})
}

// largestLimitPassed measures a spec as compact JSON, which is how kubectl keeps it whatever the file looked like.
func largestLimitPassed(spec jsontext.Value) (passed int64) {
	_ = spec.Compact() // it has been parsed already
	for _, limit := range []int64{schema.AnnotationLimit, schema.NearMessageLimit, schema.MessageLimit} {
		if int64(len(spec)) > limit {
			passed = limit
		}
	}
	return passed
}

func refuseReference(ref, _ string) (*jsonschema.Schema, jsonschema.Place, error) {
	const advice = "which Kubernetes does not allow; name the generated CRD, whose schema is written out"
	err := fmt.Errorf("its schema has the $ref %.100q, %s", jsonschema.WithoutCredentials(ref), advice)
	return nil, jsonschema.Place{}, err
}
