package diff

import (
	"reflect"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/schema"
)

// Fact names the thing on which the two sides disagree, in either direction. It does not say what happened:
// that is the event of the rule. A difference in Types, say, can be a null, a fraction or harmless.
type Fact uint8

// The facts that are one field of schema.Facts or schema.Traits.
const (
	Types Fact = iota + 1
	Optional
	Format
	Width
	AllowsEmptyString
	AllowsEmptyArray
	Masking
	Sensitive
	SelfKeyed
	Nesting
	Syntax
	MinItems
	MaxItems
	ReadOnly
	Computed
	WriteOnly
	Deprecated
	CreateOnly
	Default
	TypeName
	Size
	Version
	Storage
	Scope
	Identifier

	lastField = Identifier
)

// The facts that the walks work out.
const (
	// Presence is whether there is a value or an answer at all. Old is nil if it is new.
	Presence Fact = lastField + 1 + iota
	// Coverage is whether the new side has evidence of what the old side knew.
	Coverage
	// Members is whether an object has any of its keys.
	Members
	// Enum is the words that a string can be.
	Enum
	// Variants is the variants of a union.
	Variants
	// Span is the range of an integer, within one width.
	Span
	// Bounds and Checks are the two halves of schema.Constraints.
	Bounds
	Checks
	// Body is whether an answer can be decoded as before.
	Body
	// OpaqueBody is a body that cannot be decoded, where none could be before.
	OpaqueBody
	// Paging is whether a list has a next page. The path is that of the token, or empty for a Link header.
	Paging
	// Status is the status that some questions get.
	Status
	// Habit is what answers do apart from their shape, such as reading back what was written.
	Habit
	// Offer is whether a schema still declares a contract.
	Offer
	// PartOffer is the same for one status of an operation, or one version of a CRD.
	PartOffer
	// BasePath is the path of an operation's servers.
	BasePath
	// SpecMatch is whether a spec has an operation for an endpoint.
	SpecMatch
)

// fields has a pointer to the field of each fact, or nil. Pointers, unlike names, are checked by the compiler.
type fields [lastField + 1]any

func nodeFields(f *schema.Facts) fields {
	return fields{
		Types:             &f.Types,
		Optional:          &f.Optional,
		Format:            &f.Format,
		Width:             &f.Width,
		AllowsEmptyString: &f.EmptyString,
		AllowsEmptyArray:  &f.EmptyArray,
		Masking:           &f.Masked,
		Sensitive:         &f.Sensitive,
		SelfKeyed:         &f.SelfKeyed,
		Nesting:           &f.Nesting,
		Syntax:            &f.Syntax,
		MinItems:          &f.MinItems,
		MaxItems:          &f.MaxItems,
		ReadOnly:          &f.ReadOnly,
		Computed:          &f.Computed,
		WriteOnly:         &f.WriteOnly,
		Deprecated:        &f.Deprecated,
		CreateOnly:        &f.CreateOnly,
		Default:           &f.Default,
		TypeName:          &f.Named,
	}
}

func traitFields(t *schema.Traits) fields {
	return fields{
		Deprecated: &t.Deprecated,
		Size:       &t.SizeOver,
		Version:    &t.Version,
		Storage:    &t.Storage,
		Scope:      &t.Scope,
		Identifier: &t.Identifier,
	}
}

// Copy gives one node the other's value of this fact, if the fact is a field of a node.
func (f Fact) Copy(to, from *schema.Facts) { f.copyField(nodeFields(to), nodeFields(from)) }

// CopyTrait is Copy for a contract.
func (f Fact) CopyTrait(to, from *schema.Traits) { f.copyField(traitFields(to), traitFields(from)) }

func (f Fact) copyField(to, from fields) {
	if f <= lastField && to[f] != nil {
		reflect.ValueOf(to[f]).Elem().Set(reflect.ValueOf(from[f]).Elem())
	}
}

// differingFacts lists the facts in which two nodes differ.
func differingFacts(before, after schema.Facts) []Fact {
	if before == after {
		return nil
	}
	return differingFields(before, after, nodeFields)
}

// differingTraits lists the facts in which two contracts differ.
func differingTraits(before, after schema.Traits) []Fact {
	if before == after {
		return nil
	}
	return differingFields(before, after, traitFields)
}

func differingFields[T any](before, after T, fieldsOf func(*T) fields) []Fact {
	reporter := factReporter{fields: fieldsOf(&before)}
	cmp.Equal(&before, &after, cmp.Reporter(&reporter))
	return reporter.facts
}

// factReporter turns each unequal field that go-cmp finds into its fact.
type factReporter struct {
	// fields are those of the first of the two values.
	fields fields
	path   cmp.Path
	facts  []Fact
}

func (r *factReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }

func (r *factReporter) PopStep() { r.path = r.path[:len(r.path)-1] }

func (r *factReporter) Report(result cmp.Result) {
	field, _ := r.path.Last().Values()
	if result.Equal() || !field.CanAddr() {
		return
	}
	if fact := slices.Index(r.fields[:], field.Addr().Interface()); fact >= 0 {
		r.facts = append(r.facts, Fact(fact))
	}
}
