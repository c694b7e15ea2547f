package observe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Observation is what a probe or an argument of diff yielded. With Errors it
// is incomplete: fit to compare, but not to record.
type Observation struct {
	// Sets has one finished set for each kind, or for each snapshot.
	Sets    []*schema.Set
	Errors  []error
	Notices []string
	// Recorded is set if providers were run.
	Recorded *Recorded
	// Tests says how the calls of a command replay.
	Tests []report.Test
	// Unrecorded has their requests that no recording answers.
	Unrecorded []Unrecorded
}

func failed(err error) Observation { return Observation{Errors: []error{err}} }

// Report returns the errors and notices, as those of a probe. probe may be empty.
func (seen *Observation) Report(probe string) *report.Report {
	r := &report.Report{Notices: Notices(probe, seen.Notices)}
	r.Fail(probe, seen.Errors...)
	return r
}

// Notices says of each notice which probe it is about. probe may be empty.
func Notices(probe string, notices []string) []string {
	var named []string
	for _, notice := range notices {
		if probe != "" {
			notice = fmt.Sprintf("probe %q: %s", probe, notice)
		}
		named = append(named, notice)
	}
	return named
}

// Find returns the set of a kind, or nil.
func (seen *Observation) Find(kind schema.Kind) *schema.Set {
	for _, set := range seen.Sets {
		if set.Kind == kind {
			return set
		}
	}
	return nil
}

// add merges sets into those of the same kind and probe.
func (seen *Observation) add(sets ...*schema.Set) error {
	for _, set := range sets {
		isLike := func(known *schema.Set) bool { return known.Kind == set.Kind && known.Probe == set.Probe }
		i := slices.IndexFunc(seen.Sets, isLike)
		if i < 0 {
			seen.Sets = append(seen.Sets, set)
			continue
		}
		if err := seen.Sets[i].Merge(set); err != nil {
			return err
		}
	}
	return nil
}

// finish draws the conclusions that need all the samples.
func (seen *Observation) finish(options document.Options) {
	slices.SortFunc(seen.Sets, func(a, b *schema.Set) int {
		return cmp.Or(cmp.Compare(a.Probe, b.Probe), cmp.Compare(a.Kind, b.Kind))
	})
	seen.completeModels()
	for _, set := range seen.Sets {
		isRecorded := set.Kind == schema.Responses && len(set.Tests) > 0 && set.Probe == ""
		if isRecorded {
			traffic.LearnRoutes(set, route.Templater{Routes: options.Routes}.Indexed())
		}
		infer.Finish(set, options.Inference)
		seen.Notices = append(seen.Notices, collect.Distinct(set.Notes)...)
	}
}

var errOnlyOperations = errors.New("GraphQL operations were not inspected, since no schema is beside them; name it too")

// completeModels joins the models that are spread over files, and drops those that cannot be.
func (seen *Observation) completeModels() {
	// A model with a file that could not be read lacks types for that reason.
	isExplained := len(seen.Errors) > 0
	var kept []*schema.Set
	for _, set := range seen.Sets {
		err := set.Complete()
		isEmpty := err == nil && set.Kind.IsModel() && len(set.Contracts) == 0
		if isEmpty {
			err = errNoOperation(set.Kind)
		}
		switch {
		case err == nil:
			kept = append(kept, set)
		case isEmpty && len(seen.Sets) > 1:
			seen.Notices = append(seen.Notices, err.Error())
		case !isExplained:
			seen.Errors = append(seen.Errors, err)
		}
	}
	seen.Sets = kept
}

func errNoOperation(kind schema.Kind) error {
	if kind == schema.GraphQL {
		return errOnlyOperations
	}
	return fmt.Errorf("this is %s with no operation to inspect; name one that has some", kind.Phrase())
}

// keepToResponses passes over a model that lies among the recordings of a probe, which goes on watching those.
func (seen *Observation) keepToResponses() {
	if seen.Find(schema.Responses) == nil {
		return
	}
	for _, set := range seen.Sets {
		if set.Kind.IsModel() {
			seen.Notices = append(seen.Notices, set.Kind.Phrase()+" among its files was not inspected, "+
				"since its snapshot holds responses; give that a probe of its own")
		}
	}
	seen.Sets = slices.DeleteFunc(seen.Sets, func(set *schema.Set) bool { return set.Kind.IsModel() })
}
