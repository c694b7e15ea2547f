package bind

import (
	"go/types"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/lazy"
)

// ResourceStructs tells the struct of a resource, such as godo.Droplet, from the envelopes
// around it. An SDK shares that struct between get, list and create.
type ResourceStructs struct {
	places map[types.Type][]*flow.Place
	// envelopes holds the structs that a generic client puts around every answer.
	envelopes map[types.Type]bool
}

// An envelope has neither an id nor a name. It has a few fields, such as data, links and meta, or is named as one.
const mostFieldsOfEnvelope = 3

var envelopeName = lazy.Regexp(`(?i)(?:response|resp|root|page|result|results|list|output|envelope|wrapper)$`)

func newResourceStructs(responses []*Response) *ResourceStructs {
	s := &ResourceStructs{places: map[types.Type][]*flow.Place{}, envelopes: map[types.Type]bool{}}
	for _, r := range responses {
		if r.isEnvelope() {
			s.envelopes[wire.Deref(r.Root.Type)] = true
		}
	}
	for _, r := range responses {
		s.index(r.Root)
	}
	return s
}

func (s *ResourceStructs) index(place *flow.Place) {
	if t := wire.Deref(place.Type); s.Has(place.Mapper, place.Type) {
		s.places[t] = append(s.places[t], place)
		return
	}
	for _, child := range place.Children {
		s.index(child)
	}
}

// Has reports whether t is the struct of a resource.
func (s *ResourceStructs) Has(mapper *wire.Mapper, t types.Type) bool {
	named, isNamed := wire.Deref(t).(*types.Named)
	fields := mapper.Fields(t)
	if !isNamed || len(fields) == 0 || wire.Natural(t) != schema.Object || s.envelopes[named] {
		return false
	}
	return isIdentified(fields) || len(fields) > mostFieldsOfEnvelope && !envelopeName().MatchString(named.Obj().Name())
}

func isIdentified(fields []wire.Field) bool {
	return slices.ContainsFunc(fields, func(f wire.Field) bool {
		return strings.EqualFold(f.Key, "id") || strings.EqualFold(f.Key, "name")
	})
}

// Places returns the places, in all responses, where a resource's struct is reached.
func (s *ResourceStructs) Places(t types.Type) []*flow.Place { return s.places[wire.Deref(t)] }

// Above returns the outermost resource's struct that a place lies in, or nil.
func (s *ResourceStructs) Above(place *flow.Place) (resource *flow.Place) {
	for above := place.Parent; above != nil; above = above.Parent {
		if s.Has(above.Mapper, above.Type) && len(above.Path) < len(place.Path) {
			resource = above
		}
	}
	return resource
}
