// Package diff finds what changed between two sets of contracts, and judges
// each change by the rule table. It does no I/O.
package diff

import (
	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/schema"
)

// Aspect says what about a node or contract changed.
type Aspect string

// Aspects of a tree's structure.
const (
	added      Aspect = "added"
	removed    Aspect = "removed"
	renamed    Aspect = "renamed"
	emptied    Aspect = "emptied"
	unobserved Aspect = "unobserved"
	enum       Aspect = "enum"
	brokenBody Aspect = "broken body"
	opaqueBody Aspect = "opaque body"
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
)

// Change is one fact that differs, with no verdict on it.
type Change struct {
	Aspect   Aspect
	Contract string
	Path     schema.Path
	// Old and New are the nodes at Path; either is nil where there is none.
	Old, New *schema.Node
	// OldContract and NewContract are the contracts that the nodes belong to.
	OldContract, NewContract *schema.Contract
	// Chances counts the new samples that could have shown the change.
	Chances int
	// NewName is the key that a field was renamed to.
	NewName string
	// Bodies are the kinds of body that the change is about, and Count how many there were.
	Bodies schema.Bodies
	Count  int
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
