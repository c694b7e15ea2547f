package bind

import (
	"slices"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
)

// Override binds the contracts that match a pattern to a Go type, such as godo.dropletRoot.
type Override struct {
	Contract ignore.Pattern
	Type     string
}

// Subject is a contract, with the shape that the code was written for.
type Subject struct {
	ID   schema.ID
	Root *schema.Node
	XML  bool
	// Operations are its names in an SDK, beyond the one that its ID may have.
	Operations []string
}

// Binder holds the responses of one analysed program.
type Binder struct {
	Responses []*Response
	Resources *ResourceStructs
	overrides []Override
	known     map[subjectKey][]Binding
}

type subjectKey struct {
	id   schema.ID
	root *schema.Node
}

// New returns the Binder of some origins.
func New(origins []*flow.Origin, overrides []Override) *Binder {
	responses := responsesOf(origins)
	return &Binder{
		Responses: responses,
		Resources: newResourceStructs(responses),
		overrides: overrides,
		known:     map[subjectKey][]Binding{},
	}
}

// Decodes reports whether some response is decoded into the type of that name.
func (b *Binder) Decodes(typeName string) bool {
	return slices.ContainsFunc(b.Responses, func(r *Response) bool { return r.decodesInto(typeName) })
}

// Bind finds the responses that a contract may describe.
func (b *Binder) Bind(s Subject) []Binding {
	key := subjectKey{id: s.ID, root: s.Root}
	if _, known := b.known[key]; !known {
		b.known[key] = weakenPoorFits(b.candidates(s))
	}
	return b.known[key]
}

// candidates judges each response on its own.
func (b *Binder) candidates(s Subject) (found []Binding) {
	if operation := operationOf(s.ID, s.Root); operation != "" {
		s.Operations = append(slices.Clip(s.Operations), operation)
	}
	for _, r := range b.Responses {
		binding := Binding{Response: r, match: b.match(r, s)}
		if binding.match == otherRequest {
			continue
		}
		binding.Anchor, binding.fit = bestFit(r, s)
		binding.Strength = binding.strength()
		if binding.Strength != unrelated {
			found = append(found, binding)
		}
	}
	return found
}

func (b *Binder) match(r *Response, s Subject) requestMatch {
	codec := r.Root.Mapper.Traits()
	override := slices.IndexFunc(b.overrides, func(o Override) bool { return o.Contract.MatchesContract(s.ID) })
	switch {
	case s.XML && !codec.XML || !s.XML && !codec.JSON:
		return otherRequest
	case override >= 0 && r.decodesInto(b.overrides[override].Type):
		return byOverride
	case override >= 0, r.isOfOtherService(s.ID.Service):
		return otherRequest
	case !s.ID.IsEndpoint():
		return undecided
	case s.ID.Failed():
		return min(r.match(s.ID.Call, s.Operations), undecided) // an error's body is not what the call decodes
	}
	return r.match(s.ID.Call, s.Operations)
}

// weakenPoorFits compares the candidates with each other.
func weakenPoorFits(candidates []Binding) (kept []Binding) {
	bestMatch := undecided
	bestRank := 0.0
	for _, b := range candidates {
		if b.Strength >= Likely {
			bestMatch = max(bestMatch, b.match)
			bestRank = max(bestRank, b.fit.rank())
		}
	}
	for _, b := range candidates {
		// Two callers of one URL may each declare a different part of its response, so
		// those with the best request are not compared by their keys.
		hasBestRequest := b.match != undecided && b.match >= bestMatch && !b.expectsOtherKeys(closeFit)
		// A key or two, such as id, do not outweigh a route that is another's, where some code has the right one.
		isOutdone := bestMatch > undecided && b.match == undecided && len(b.routes) > 0 && b.fit.shared < severalKeys
		switch {
		case isOutdone && b.fit.rank() >= bestRank*closeFit:
			b.Strength = Plausible
			kept = append(kept, b)
		case hasBestRequest || b.fit.rank() >= bestRank*closeFit:
			kept = append(kept, b)
		case !b.expectsOtherKeys(mostKeys):
			b.Strength = Plausible
			kept = append(kept, b)
		}
	}
	return kept
}
