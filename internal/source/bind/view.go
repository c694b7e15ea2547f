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
	// Packaging means that the last step led nowhere in the Go value.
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

// Again returns the places where this very value is decoded once more, or at an Embedded step, the JSON inside it.
func (v View) Again(embedded bool) (again []*flow.Place) {
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			if child.Decoded && embedded == (len(child.Path) > len(place.Path)) && !v.Packaging {
				again = append(again, child)
			}
		}
	}
	return again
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

// childrenAt lets a map's values match any key.
func (v View) childrenAt(step schema.Step) (children []*flow.Place) {
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			if len(child.Path) == len(place.Path) || child.Decoded {
				continue
			}
			own := child.Path[len(child.Path)-1]
			anyKey := own == schema.AnyValue && step != schema.AnyElem || step == schema.AnyValue && own.Kind == schema.FieldStep
			if own == step || anyKey || child.Field != nil && step.Kind == schema.FieldStep && strings.EqualFold(own.Key, step.Key) {
				children = append(children, child)
			}
		}
	}
	return children
}

// keysRead returns the keys that the code spells out, where the value is a map or an interface.
func (v View) keysRead() (keys []string) {
	for _, place := range v.Inside() {
		for _, child := range place.Children {
			if last := len(child.Path) - 1; last == len(place.Path) && child.Path[last].Kind == schema.FieldStep && child.Field == nil {
				keys = append(keys, child.Path[last].Key)
			}
		}
	}
	return keys
}

// all returns the view, and those of each further decoding of its value.
func (v View) all() []View {
	views := []View{v}
	for _, place := range v.Again(false) {
		views = append(views, ViewOf(place, v.XML).all()...)
	}
	return views
}
