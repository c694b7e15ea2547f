// Package bind ties a contract to the places where the provider decodes its
// responses: by the user's word, by the request, and by how well the keys fit.
// A candidate that is not good enough to name a line is still kept as a doubt.
package bind

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/wire"
)

// Override ties the contracts that match a pattern to a Go type, such as godo.dropletRoot.
type Override struct {
	Contract ignore.Pattern
	Type     string
}

// Binder holds the responses of one analysed program.
type Binder struct {
	Responses []*Response
	overrides []Override
	// models lists where in all responses each resource's struct is reached.
	models    map[types.Type][]*flow.Place
	envelopes map[types.Type]bool
	ties      map[tieKey][]Tie
}

// New returns the Binder of some origins.
func New(origins []*flow.Origin, overrides []Override) *Binder {
	b := &Binder{overrides: overrides, models: map[types.Type][]*flow.Place{}, envelopes: map[types.Type]bool{}, ties: map[tieKey][]Tie{}}
	atPosition := map[token.Pos]int{}
	for _, origin := range origins {
		if origin.Host == "" {
			b.Responses = append(b.Responses, newResponse(origin))
			atPosition[origin.Pos]++
		}
	}
	for _, r := range b.Responses {
		fields := r.Root.Mapper.Fields(r.Root.Type)
		holdsAnything := len(fields) == 0 && wire.Natural(r.Root.Type).Has(schema.Object) || slices.ContainsFunc(fields, isDynamic)
		r.Generic = atPosition[r.Pos] > 1 && holdsAnything && !isIdentified(fields)
		if r.Generic && len(fields) > 0 {
			b.envelopes[wire.Deref(r.Root.Type)] = true
		}
	}
	for _, r := range b.Responses {
		b.indexModels(r.Root)
	}
	return b
}

func isDynamic(field wire.Field) bool {
	entries, isMap := field.Type().Underlying().(*types.Map)
	return wire.IsRaw(field.Type()) || ssaform.IsAny(field.Type()) || isMap && ssaform.IsAny(entries.Elem())
}

// Decodes reports whether some response is decoded into the type of that name.
func (b *Binder) Decodes(name string) bool {
	return slices.ContainsFunc(b.Responses, func(r *Response) bool { return r.isCalled(name) })
}

func (r *Response) isCalled(name string) bool {
	spelled := strings.TrimLeft(TypeName(r.Root.Mapper.Unwrap(r.Root.Type)), "[]*")
	return spelled == name || strings.HasSuffix(spelled, "."+name)
}

// TypeName spells a type with the names of its packages.
func TypeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return pkg.Name() })
}

// Strength is how sure a tie is.
type Strength uint8

// The strengths, weakest first.
const (
	unrelated Strength = iota
	// Plausible is enough to keep a change from being called safe.
	Plausible
	// Likely is enough to name a line.
	Likely
	// Certain is enough to say that the response does not decode.
	Certain
)

// Tie is a response that a contract describes, from Anchor down. An anchor is
// where a client unwraps an envelope before decoding.
type Tie struct {
	*Response
	Anchor   schema.Path
	Strength Strength
	fit      fit
	match    int
}

// Subject is a contract, with the shape that the code was written for.
type Subject struct {
	ID   schema.ID
	Root *schema.Node
	XML  bool
	// Operations are its names in an SDK, beyond the one that its ID may have.
	Operations []string
}

// The least scores of a fit.
const (
	leastFitWithRoute = 0.15
	plausibleFit      = 0.35
	leastFit          = 0.55
	mostKeys          = 0.7
	nearTheBest       = 0.9
	manyKeys          = 8
	severalKeys       = 3
)

// Tie finds the responses that a contract may describe.
func (b *Binder) Tie(s Subject) []Tie {
	key := tieKey{s.ID, s.Root}
	if _, known := b.ties[key]; !known {
		b.ties[key] = b.find(s)
	}
	return b.ties[key]
}

type tieKey struct {
	id   schema.ID
	root *schema.Node
}

func (b *Binder) find(s Subject) (ties []Tie) {
	if operation := operationOf(s.ID, s.Root); operation != "" {
		s.Operations = append(slices.Clip(s.Operations), operation)
	}
	for _, r := range b.Responses {
		t := Tie{Response: r, match: b.match(r, s)}
		if t.match == otherRequest {
			continue
		}
		t.anchor(s)
		t.Strength = t.strength()
		if t.Strength != unrelated {
			ties = append(ties, t)
		}
	}
	bestMatch := maybe
	bestFit := 0.0
	for _, t := range ties {
		if t.Strength >= Likely {
			bestMatch = max(bestMatch, t.match)
			bestFit = max(bestFit, t.fit.rank())
		}
	}
	for i, t := range ties {
		// Two callers of one URL may each declare a different part of its response, so fit ranks only the rest.
		isRanked := t.match == maybe || t.match < bestMatch || t.Generic && t.fit.declared > 0 && t.fit.precision() < nearTheBest
		switch {
		case !isRanked || t.fit.rank() >= bestFit*nearTheBest:
		case t.Generic && t.fit.declared > 0 && t.fit.precision() < mostKeys:
			ties[i].Strength = unrelated // it looks for keys that this response does not have
		default:
			ties[i].Strength = Plausible
		}
	}
	return slices.DeleteFunc(ties, func(t Tie) bool { return t.Strength == unrelated })
}

func (b *Binder) match(r *Response, s Subject) int {
	traits := r.Root.Mapper.Traits()
	override := slices.IndexFunc(b.overrides, func(o Override) bool { return o.Contract.MatchesContract(s.ID) })
	switch {
	case s.XML && !traits.XML || !s.XML && !traits.JSON:
		return otherRequest
	case override >= 0 && r.isCalled(b.overrides[override].Type):
		return overridden
	case override >= 0, r.isOfOtherService(s.ID.Service):
		return otherRequest
	case !s.ID.IsEndpoint():
		return maybe
	case s.ID.Failed():
		return min(r.match(s.ID.Call, s.Operations), maybe) // an error's body is not what the call decodes
	}
	return r.match(s.ID.Call, s.Operations)
}

func (t Tie) strength() Strength {
	score := t.fit.score()
	nothingToCompare := t.fit.declared == 0 || t.fit.observed == 0
	// A sample may be trimmed to a few keys, and one key alone proves little.
	coversSample := t.fit.shared >= severalKeys && t.fit.shared == t.fit.observed
	switch {
	case t.match >= byOperation, t.match > maybe && (score >= leastFit || coversSample || nothingToCompare && !t.Generic):
		return Certain
	case t.match > maybe && (score >= leastFitWithRoute || nothingToCompare):
		return Likely
	case t.match > maybe && t.fit.shared == 0 && !t.Generic && t.fit.observed >= severalKeys:
		return unrelated // the body of an error, as a rule
	case t.match > maybe:
		return Plausible
	case score > nearTheBest && len(t.routes) == 0 && (!t.Generic || t.fit.shared >= severalKeys):
		return Certain
	case coversSample || score >= leastFit && (t.fit.shared > 1 || score > nearTheBest):
		return Likely
	case score >= plausibleFit:
		return Plausible
	}
	return unrelated
}

// anchor looks one level down if nothing fits at the top. XML's top is inside its root element.
func (t *Tie) anchor(s Subject) {
	top := schema.Path{}
	if names := s.Root.FieldNames(); s.XML && len(names) == 1 {
		top = top.With(schema.Field(names[0]))
	}
	envelope := t.Generic && len(t.Root.Mapper.Fields(t.Root.Type)) > 0
	fitAt := func(path schema.Path) (f fit) {
		f.measure([]View{ViewOf(t.Root, s.XML)}, s.Root.At(path), 0, envelope)
		return f
	}
	t.Anchor = top
	t.fit = fitAt(top)
	if t.fit.score() >= plausibleFit || envelope {
		return
	}
	for step := range s.Root.At(top).Children {
		if f := fitAt(top.With(step)); f.score() > max(t.fit.score(), plausibleFit) && f.shared > t.fit.shared {
			t.Anchor = top.With(step)
			t.fit = f
		}
	}
}
