// Package diff finds what changed between two sets of contracts, and judges
// each change by the rule table. It does no I/O.
package diff

import (
	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// Aspect says what about a node or contract changed.
type Aspect string

// Aspects of a tree's structure.
const (
	added           Aspect = "added"
	removed         Aspect = "removed"
	renamed         Aspect = "renamed"
	emptied         Aspect = "emptied"
	unobserved      Aspect = "unobserved"
	enum            Aspect = "enum"
	brokenBody      Aspect = "broken body"
	opaqueBody      Aspect = "opaque body"
	newSpan         Aspect = "new span"
	newVariant      Aspect = "new variant"
	nextToken       Aspect = "next token"
	nextLink        Aspect = "next link"
	nowFails        Aspect = "now fails"
	nowFound        Aspect = "now found"
	notFoundChanged Aspect = "not found changed"
	successChanged  Aspect = "success changed"
	// withdrawn is a whole declared contract that is gone, and partWithdrawn
	// one status of an operation or one version of a CRD.
	withdrawn     Aspect = "withdrawn"
	partWithdrawn Aspect = "part withdrawn"
	moved         Aspect = "moved"
	unmatched     Aspect = "unmatched"
	bounds        Aspect = "bounds"
	checks        Aspect = "checks"
)

// Aspects named after the fields of schema.Facts and schema.Traits, which is
// how aspects reports them.
const (
	types       Aspect = "Types"
	optional    Aspect = "Optional"
	format      Aspect = "Format"
	width       Aspect = "Width"
	emptyString Aspect = "EmptyString"
	emptyArray  Aspect = "EmptyArray"
	deprecated  Aspect = "Deprecated"
	size        Aspect = "SizeOver"
	masked      Aspect = "Masked"
	selfKeyed   Aspect = "SelfKeyed"
	sensitive   Aspect = "Sensitive"
	nesting     Aspect = "Nesting"
	syntax      Aspect = "Syntax"
	minItems    Aspect = "MinItems"
	maxItems    Aspect = "MaxItems"
	readOnly    Aspect = "ReadOnly"
	computed    Aspect = "Computed"
	writeOnly   Aspect = "WriteOnly"
	version     Aspect = "Version"
	storage     Aspect = "Storage"
	scope       Aspect = "Scope"
	identifier  Aspect = "Identifier"
	createOnly  Aspect = "CreateOnly"
	named       Aspect = "Named"
)

// Side says whom a change can hurt.
type Side uint8

const (
	// sampled values were seen, and outputs are promised; both are read.
	sampled Side = 1 << iota
	output
	// An input is written, so it breaks in the opposite direction.
	input

	read     = sampled | output
	declared = input | output
	anySide  = sampled | output | input
)

// Difference is one fact that differs, with no verdict on it.
type Difference struct {
	Aspect Aspect
	Kind   schema.Kind
	Side   Side
	// Rule is the rule that the difference falls under.
	Rule *rules.Rule
	finding.Change
	// Showing are the new values that show it, where they were sampled.
	Showing        schema.Observations
	Classification finding.Classification
	Because        string
	// Unasked says why the provider is known not to depend on what changed, if it is.
	Unasked string
	// MayBeUnasked is set if no known query depends on it, but some query is not known.
	MayBeUnasked bool
	// Chances counts the new samples that could have shown the change.
	Chances int
	// Family names what several contracts have in common as the place of the
	// change: a shared type, an operation or a CRD.
	Family string
	// home is where a declared change was made, if that is in a named type.
	Home home
	// AgainstSpec means that Old is what a spec promises, not what was there before.
	AgainstSpec bool
	// KeyedByValue means that the new parent has keys equal to their own values.
	KeyedByValue bool
	// NewName is the key that a field was renamed to.
	NewName string
	// Bodies are the kinds of body that the change is about, and WasXML says which codec they replace.
	Bodies schema.Bodies
	WasXML bool
	// Variant is the one variant of a union that the change is in, and within picks out its sightings.
	Variant schema.Label
	Within  func(schema.Observation) bool
	// questions are those whose status changed, sorted.
	Questions []schema.Question
	// baseline are the old contracts whose questions count as asked before.
	Baseline []*schema.Contract
	sets     sets
}

// aspects names the fields in which two flat structs differ. A new fact
// therefore needs no code here, only a rule.
func aspects[T schema.Facts | schema.Traits](before, after T) []Aspect {
	if before == after {
		return nil
	}
	var reporter aspectReporter
	cmp.Equal(before, after, cmp.Reporter(&reporter))
	return reporter.changed
}

type aspectReporter struct {
	path    cmp.Path
	changed []Aspect
}

func (r *aspectReporter) PushStep(step cmp.PathStep) { r.path = append(r.path, step) }
func (r *aspectReporter) PopStep()                   { r.path = r.path[:len(r.path)-1] }

func (r *aspectReporter) Report(result cmp.Result) {
	if field, ok := r.path.Last().(cmp.StructField); ok && !result.Equal() {
		r.changed = append(r.changed, Aspect(field.Name()))
	}
}

// The aspects that accept needs.
const (
	AspectAdded          = added
	AspectRemoved        = removed
	AspectRenamed        = renamed
	AspectEmptied        = emptied
	AspectUnobserved     = unobserved
	AspectEnum           = enum
	AspectBrokenBody     = brokenBody
	AspectOpaqueBody     = opaqueBody
	AspectNewVariant     = newVariant
	AspectNextToken      = nextToken
	AspectNextLink       = nextLink
	AspectNowFails       = nowFails
	AspectSuccessChanged = successChanged
	AspectMoved          = moved
	AspectBounds         = bounds
	AspectChecks         = checks
	AspectTypes          = types
	AspectOptional       = optional
	AspectFormat         = format
	AspectWidth          = width
	AspectEmptyString    = emptyString
	AspectEmptyArray     = emptyArray
	AspectDeprecated     = deprecated
	AspectSize           = size
	AspectMasked         = masked
	AspectSelfKeyed      = selfKeyed
	AspectSensitive      = sensitive
	AspectNesting        = nesting
	AspectSyntax         = syntax
	AspectMinItems       = minItems
	AspectMaxItems       = maxItems
	AspectReadOnly       = readOnly
	AspectComputed       = computed
	AspectWriteOnly      = writeOnly
	AspectVersion        = version
	AspectStorage        = storage
	AspectScope          = scope
	AspectIdentifier     = identifier
	AspectCreateOnly     = createOnly
	AspectNamed          = named
	Output               = output
)
