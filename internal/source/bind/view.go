package bind

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
)

// View is one value of a body as one decoding has it: its Go type, and the places where the code reaches it.
type View struct {
	wire.Step
	Places []*flow.Place
	// Packaging means that the last key has no counterpart in the Go value, as "attributes" has none in JSON:API.
	Packaging bool
}

// ViewOf returns the top of a decoded value.
func ViewOf(place *flow.Place, xml bool) View {
	return View{Step: wire.Step{Mapper: place.Mapper, Type: place.Type, XML: xml}, Places: []*flow.Place{place}}
}

// Inside returns the places with those that stand for the same path in the same
// decoding: embedded structs, and the insides of wrappers.
func (v View) Inside() []*flow.Place {
	places := slices.Clone(v.Places)
	for i := 0; i < len(places); i++ {
		for _, child := range places[i].Children {
			if len(child.Path) == len(places[i].Path) && !child.Decoded {
				places = append(places, child)
			}
		}
	}
	return places
}

// DecodedAgain returns the places where this very value is decoded once more, into another type.
func (v View) DecodedAgain() []*flow.Place { return v.decodings(0) }

// DecodedInside returns the places where the JSON inside this string is decoded.
func (v View) DecodedInside() []*flow.Place { return v.decodings(1) }

func (v View) decodings(stepsBelow int) (found []*flow.Place) {
	if v.Packaging {
		return nil
	}
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			if child.Decoded && len(child.Path) == len(place.Path)+stepsBelow {
				found = append(found, child)
			}
		}
	}
	return found
}

// Down returns the view one step below; ok is false if the decoder drops what is there.
func (v View) Down(step schema.Step) (below View, ok bool) {
	var way schema.Path
	below.Step, way, ok = v.Step.Down(step)
	below.Places = v.Places
	below.Packaging = len(way) == 0
	for _, taken := range way {
		below.Places = below.childrenAt(taken)
	}
	return below, ok
}

// childrenAt returns the places one step below.
func (v View) childrenAt(step schema.Step) (children []*flow.Place) {
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			if len(child.Path) > len(place.Path) && !child.Decoded && isReachedBy(child, step) {
				children = append(children, child)
			}
		}
	}
	return children
}

// isReachedBy lets a map's values match any key, and a struct's field match its key in any letter case.
func isReachedBy(place *flow.Place, step schema.Step) bool {
	switch own := place.Path[len(place.Path)-1]; {
	case own == step:
		return true
	case own == schema.AnyValue:
		return step != schema.AnyElem
	case step == schema.AnyValue:
		return own.Kind == schema.FieldStep
	default:
		return place.Field != nil && step.Kind == schema.FieldStep && strings.EqualFold(own.Key, step.Key)
	}
}

// KeysRead returns the keys that the code spells out, where the value is a map or an interface.
func (v View) KeysRead() (keys []string) {
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			last := len(child.Path) - 1
			if last == len(place.Path) && child.Path[last].Kind == schema.FieldStep && child.Field == nil {
				keys = append(keys, child.Path[last].Key)
			}
		}
	}
	return keys
}

// withFurtherDecodings returns the views, each followed by those of the further decodings of its value.
func withFurtherDecodings(views []View) (all []View) {
	for _, view := range views {
		all = append(all, view)
		for _, place := range view.DecodedAgain() {
			all = append(all, withFurtherDecodings([]View{ViewOf(place, view.XML)})...)
		}
	}
	return all
}

// Expects reports whether the code declares a key of this value or looks it up, in any of its decodings.
func (v View) Expects(key string) bool {
	taking, packaging := viewsBelow(withFurtherDecodings([]View{v}), schema.Field(key))
	return len(taking)+len(packaging) > 0
}

// HasGuessedKeys reports whether the code treats some keys in their own way, and those are not known.
func (v View) HasGuessedKeys() bool {
	return slices.ContainsFunc(v.childrenAt(schema.AnyValue), func(child *flow.Place) bool { return child.Guessed })
}

// As returns the view of a union as one of its variants.
func (v View) As(variant wire.Variant) View {
	isOther := func(place *flow.Place) bool {
		return place.Field == nil || place.Field.Origin() != variant.Field.Origin()
	}
	v.Places = slices.DeleteFunc(v.Inside(), isOther)
	v.Type = variant.Field.Type()
	return v
}
