package trial

import (
	"context"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/traffic"
)

// NameFields gives each finding about a changed value the field of the API that the value comes from, where trials
// can tell. They leave fields out of the live answers, until the finding's attributes change again.
func (r Runner) NameFields(ctx context.Context, findings []*finding.Finding) error {
	contracts := newContractIndex(r.Contracts)
	drifted, _ := r.Recording.Plans()
	// An inherited change is in no field of the resource's own answers.
	own := map[string]*recording.Entry{}
	for _, planned := range drifted {
		if len(planned.InheritedFrom) == 0 {
			own[planned.Call.Address] = planned.Entry
		}
	}
	for _, session := range r.Recording.Sessions {
		var searches []*fieldSearch
		for _, f := range findings {
			if entry := own[f.Addresses[0]]; entry != nil && entry.Session == session && len(entry.Exchanges) > 0 {
				searches = append(searches, newFieldSearch(f, entry, contracts))
			}
		}
		if len(searches) == 0 {
			continue
		}
		rp := r.newReplayer(ctx, session, nil, 0)
		err := inParallel(ctx, len(searches), func(i int) error { return searches[i].run(ctx, rp) })
		rp.close()
		if err != nil {
			return rp.explain(err)
		}
	}
	return nil
}

// fieldSearch looks for the fields behind one finding, in the answers to one of its resources.
type fieldSearch struct {
	finding   *finding.Finding
	entry     *recording.Entry
	contracts map[*traffic.Exchange]*schema.Contract

	rp   *replayer
	base *baseline
}

func newFieldSearch(f *finding.Finding, entry *recording.Entry, index *contractIndex) *fieldSearch {
	s := &fieldSearch{finding: f, entry: entry, contracts: map[*traffic.Exchange]*schema.Contract{}}
	for _, e := range entry.Exchanges {
		s.contracts[e] = index.of(e)
	}
	return s
}

func (s *fieldSearch) run(ctx context.Context, rp *replayer) (err error) {
	s.rp = rp
	s.base, err = rp.baseline(ctx, s.entry)
	if err != nil || !s.base.isSound() {
		return err
	}
	var fields []string
	for _, e := range s.entry.Exchanges {
		answer, ok := mutate.Parse(e)
		contract := s.contracts[e]
		if !ok || contract == nil || contract.Root == nil || !s.base.warm.Served[e] {
			continue
		}
		for _, v := range s.feeding(ctx, answer, answer.Parsed.Root) {
			path := answer.Parsed.PathOf(v, contract.Root)
			if len(fields) == 0 {
				s.finding.Path = path
				s.finding.Contracts = append(s.finding.Contracts, contract.ID)
			}
			fields = append(fields, path.String())
		}
	}
	if len(fields) > 0 {
		const mostFields = 3
		s.finding.Describe(s.finding.Headline+", from "+phrase.Few(collect.Distinct(fields), mostFields), finding.Rate{})
	}
	return ctx.Err()
}

// feeding returns the innermost values below a parent that make a difference to one of the finding's attributes.
func (s *fieldSearch) feeding(ctx context.Context, answer mutate.Answer, parent *edit.Value) []*edit.Value {
	var found []*edit.Value
	for _, v := range parent.Children {
		feeds, isUnclear := s.feeds(ctx, answer, v)
		var inner []*edit.Value
		if feeds || isUnclear {
			inner = s.feeding(ctx, answer, v)
		}
		// A list or map that feeds an attribute as a whole is one field.
		isWhole := len(inner) == 0 || len(inner) == len(v.Children) && v.Type == schema.Array && len(inner[0].Children) == 0
		if feeds && isWhole {
			inner = []*edit.Value{v}
		}
		found = append(found, inner...)
	}
	return found
}

// feeds is unclear where the read fails without the value.
func (s *fieldSearch) feeds(ctx context.Context, answer mutate.Answer, v *edit.Value) (feeds, isUnclear bool) {
	for _, change := range mutate.Disturbances(answer, v) {
		result, err := s.rp.try(ctx, s.base, replay.Changes{answer.Exchange: answer.With(change)})
		if err != nil {
			return false, false
		}
		isFed := func(attribute string) bool { return provider.OverlapsAny(attribute, result.fed) }
		if slices.ContainsFunc(s.finding.Attributes, isFed) {
			return true, false
		}
		isUnclear = isUnclear || result.Impact.Fails() || result.Impact == finding.Unknown
	}
	return false, isUnclear
}
