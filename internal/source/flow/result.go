package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/source/wire"
)

// Result is all that the analysis found.
type Result struct {
	Origins []*Origin
	// Entries counts the functions that it started from, and Unfinished lists those that it gave up on.
	Entries    int
	Unfinished []*ssa.Function
}

// Origin is one place where a response is decoded, in one calling context.
type Origin struct {
	Root *Place
	Pos  token.Pos
	Func *ssa.Function
	// TakesEmptyBody means that the code around the decoding expects a response without content.
	TakesEmptyBody bool
	// SkipsOtherMedia means that a body of another media type is not decoded, and leaves a nil with no error.
	SkipsOtherMedia bool
	// Assumed means that the decoding was inferred from a call's form, not seen.
	Assumed bool
	// IsOperation means that the request is known by its operation alone.
	IsOperation bool
	// Host names the call, if this is no response but what the host sent the provider.
	Host string

	frame *frame
	// request has the strings that went into the call whose response it is.
	request []string
}

// Texts returns the strings that describe the request, among them its method and URL.
// Where no URL was seen to go into it, they include those that the code around it hands on.
func (o *Origin) Texts() []string {
	texts := slices.Clone(o.request)
	for f := o.frame; !slices.ContainsFunc(texts, urltext.IsRoute); f = f.callers[0] {
		texts = append(texts, f.texts...)
		hasOneCallerInSDK := len(f.callers) == 1 && !f.callers[0].isOwn && f.callers[0].depth < f.depth
		if !hasOneCallerInSDK {
			break
		}
	}
	return texts
}

// Callers lists the function that decodes the response, and then all that lead to it, nearest first.
func (o *Origin) Callers() []*ssa.Function { return o.frame.functions() }

// Place is a part of a response that the code reaches.
type Place struct {
	Origin *Origin
	Parent *Place
	// Path leads to it from the top of the decoded value.
	Path   schema.Path
	Type   types.Type
	Mapper *wire.Mapper
	// Field is the struct field that holds it, if one does.
	Field *types.Var
	Decoding
	// Guessed marks a map's value under a key that is not known.
	Guessed bool
	// LoopedOver marks the value that a loop over a map has come to.
	LoopedOver bool
	Children   []*Place
	Uses       []Use

	depth    int
	id       int
	children map[childKey]*Place
}

// Decoding is set on a root, and on a place that is its parent decoded again into another type.
type Decoding struct {
	Decoded bool
	// Strict means that unknown keys are rejected.
	Strict bool
	// Unheeded means that the code goes on after an error of the decoder.
	Unheeded bool
	// Variant means that the type is one of several that the value may have.
	Variant bool
}

// Walk visits p and every place below it.
func (p *Place) Walk(visit func(*Place)) {
	visit(p)
	for _, child := range p.Children {
		child.Walk(visit)
	}
}

// Within reports whether p is ancestor, or lies below it.
func (p *Place) Within(ancestor *Place) bool {
	for p != nil && p.depth > ancestor.depth {
		p = p.Parent
	}
	return p == ancestor
}

// AllUses lists the uses of p and of every place below it.
func (p *Place) AllUses() (uses []Use) {
	p.Walk(func(place *Place) { uses = append(uses, place.Uses...) })
	return uses
}

// IsGuessed reports whether p is, or lies below, a map's value under a key that is not known.
func (p *Place) IsGuessed() bool { return p != nil && (p.Guessed || p.Parent.IsGuessed()) }

// isAddressed reports whether a route or an operation is known of the request.
func (o *Origin) isAddressed() bool {
	return o.IsOperation || slices.ContainsFunc(o.Texts(), urltext.IsRoute)
}
