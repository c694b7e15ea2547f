package bind

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
)

var envelopeName = regexp.MustCompile(`(?i)(?:response|resp|root|page|result|results|list|output|envelope|wrapper)$`)

// IsModel tells the struct of a resource from the envelope around it. An SDK
// shares the former between get, list and create.
func (b *Binder) IsModel(mapper *wire.Mapper, t types.Type) bool {
	const smallEnvelope = 3
	named, isNamed := wire.Deref(t).(*types.Named)
	fields := mapper.Fields(t)
	if !isNamed || len(fields) == 0 || wire.Natural(t) != schema.Object || b.envelopes[named] {
		return false
	}
	return isIdentified(fields) || len(fields) > smallEnvelope && !envelopeName.MatchString(named.Obj().Name())
}

func isIdentified(fields []wire.Field) bool {
	return slices.ContainsFunc(fields, func(f wire.Field) bool { return strings.EqualFold(f.Key, "id") || strings.EqualFold(f.Key, "name") })
}

// Models returns the places, in all responses, where a resource's struct is reached.
func (b *Binder) Models(t types.Type) []*flow.Place { return b.models[wire.Deref(t)] }

// ModelAbove returns the outermost resource's struct that a place lies in, or nil.
func (b *Binder) ModelAbove(place *flow.Place) (model *flow.Place) {
	for above := place.Parent; above != nil; above = above.Parent {
		if b.IsModel(above.Mapper, above.Type) && len(above.Path) < len(place.Path) {
			model = above
		}
	}
	return model
}

func (b *Binder) indexModels(place *flow.Place) {
	if b.IsModel(place.Mapper, place.Type) {
		b.models[wire.Deref(place.Type)] = append(b.models[wire.Deref(place.Type)], place)
		return
	}
	for _, child := range place.Children {
		b.indexModels(child)
	}
}
