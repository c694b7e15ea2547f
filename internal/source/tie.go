package source

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/wire"
)

// tie is a response that a contract describes, from anchor down. An anchor is
// where a client unwraps an envelope before decoding.
type tie struct {
	*response
	anchor schema.Path
	fit    fit
	route  int
}

// fit compares a contract's keys with those that the code declares or reads.
type fit struct{ shared, observed, declared int }

// score weighs what the code expects and does not get above what it ignores,
// since types often declare only what they need.
func (f fit) score() float64 {
	if f.shared == 0 {
		return 0
	}
	return float64(f.shared) * (0.6/float64(f.declared) + 0.4/float64(f.observed))
}

// The least scores that tie a contract, with its URL and without.
const (
	leastFitWithRoute = 0.15
	leastFit          = 0.55
	nearTheBest       = 0.9
)

// overridden is the route score of a type that the user named.
const overridden = 1000

func (t tie) holds() bool {
	const severalKeys = 3
	score := t.fit.score()
	switch {
	case t.route == overridden:
		return true
	case t.route > 0:
		return score >= leastFitWithRoute || t.fit.declared == 0 || t.fit.observed == 0
	}
	// A sample may be trimmed to a few keys, and one key alone proves little.
	return t.fit.shared >= severalKeys && t.fit.shared == t.fit.observed || score >= leastFit && (t.fit.shared > 1 || score > nearTheBest)
}

// tie finds the responses that a contract describes: by the user's word, by
// the request's URL, and failing that by how well the shape fits.
func (a *Analysis) tie(contract schema.ID, root *schema.Node) []tie {
	var candidates []tie
	for _, r := range a.responses {
		t := tie{response: r}
		if contract.IsEndpoint() {
			t.route = r.routeScore(contract.Call)
		}
		if i := slices.IndexFunc(a.overrides, func(o Override) bool { return o.Contract.MatchesContract(contract) }); i >= 0 {
			if t.route = -1; isCalled(a.mapper, r.Root.Type, a.overrides[i].Type) {
				t.route = overridden
			}
		} else if contract.Failed() {
			t.route = min(t.route, 0) // an error's body is not what the call decodes
		}
		if t.route < 0 {
			continue
		}
		t.anchor, t.fit = a.bestAnchor(r, root)
		if t.holds() {
			candidates = append(candidates, t)
		}
	}
	bestRoute, bestFit := 0, 0.0
	for _, t := range candidates {
		bestRoute = max(bestRoute, t.route)
	}
	candidates = slices.DeleteFunc(candidates, func(t tie) bool { return t.route < bestRoute })
	for _, t := range candidates {
		bestFit = max(bestFit, t.fit.score())
	}
	// Two callers of one URL may each declare a different part of its response.
	return slices.DeleteFunc(candidates, func(t tie) bool { return bestRoute == 0 && t.fit.score() < bestFit*nearTheBest })
}

func isCalled(mapper *wire.Mapper, t types.Type, name string) bool {
	spelled := strings.TrimLeft(typeName(mapper.Unwrap(t)), "[]*")
	return spelled == name || strings.HasSuffix(spelled, "."+name)
}

func (a *Analysis) bestAnchor(r *response, root *schema.Node) (schema.Path, fit) {
	anchor, best := schema.Path{}, a.fitOf(r, root)
	if best.shared > 0 {
		return anchor, best
	}
	for step, child := range root.Children {
		if f := a.fitOf(r, child); f.score() > best.score() {
			anchor, best = schema.Path{step}, f
		}
	}
	return anchor, best
}

func (a *Analysis) fitOf(r *response, n *schema.Node) fit {
	var f fit
	a.measure(&f, wire.Step{Type: r.Root.Type}, []*flow.Place{r.Root}, n, 0)
	return f
}

// measure goes by the type where it declares keys, and by the places that the
// code reads where it is a map or an interface.
func (a *Analysis) measure(f *fit, at wire.Step, places []*flow.Place, n *schema.Node, depth int) {
	const deepest = 2
	declared := len(a.mapper.Fields(a.mapper.Unwrap(at.Type)))
	dynamic := declared == 0 && wire.Natural(a.mapper.Unwrap(at.Type)).Has(schema.Object)
	if dynamic {
		declared = len(keysRead(places))
	}
	if len(n.Fields) > 0 && (declared > 0 || depth == 0) {
		f.observed, f.declared = f.observed+len(n.Fields), f.declared+declared
	} else if depth == 0 && n.Elem != nil && declared > 0 {
		f.observed, f.declared = f.observed+1, f.declared+declared
	}
	for step, child := range n.Children {
		below, ok := a.mapper.Child(at, step)
		reached := childrenAt(places, step)
		if !ok || dynamic && len(reached) == 0 {
			continue
		}
		next := depth
		if step.Kind == schema.FieldStep && declared > 0 {
			f.shared, next = f.shared+1, depth+1
		}
		if next <= deepest {
			a.measure(f, below, reached, child, next)
		}
	}
}

func keysRead(places []*flow.Place) map[string]bool {
	keys := map[string]bool{}
	for _, place := range withInsides(places) {
		for _, child := range place.Children {
			if last := len(child.Path) - 1; last == len(place.Path) && child.Path[last].Kind == schema.FieldStep {
				keys[child.Path[last].Key] = true
			}
		}
	}
	return keys
}

// withInsides adds the places that stand for the same path: embedded structs,
// and the insides of wrappers.
func withInsides(places []*flow.Place) []*flow.Place {
	places = slices.Clone(places)
	for i := 0; i < len(places); i++ {
		for _, child := range places[i].Children {
			if len(child.Path) == len(places[i].Path) {
				places = append(places, child)
			}
		}
	}
	return places
}

// childrenAt returns the places one step below, where a map's values match any key.
func childrenAt(places []*flow.Place, step schema.Step) []*flow.Place {
	var children []*flow.Place
	for _, place := range withInsides(places) {
		for _, child := range place.Children {
			if len(child.Path) == len(place.Path) {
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

var envelopeName = regexp.MustCompile(`(?i)(?:response|resp|root|page|result|results|list|output|envelope|wrapper)$`)

// isModel tells the struct of a resource from the envelope around it. An SDK
// shares the former between get, list and create.
func (a *Analysis) isModel(t types.Type) bool {
	const smallEnvelope = 3
	named, isNamed := wire.Deref(t).(*types.Named)
	fields := a.mapper.Fields(t)
	if !isNamed || len(fields) == 0 || wire.Natural(t) != schema.Object {
		return false
	}
	identified := slices.ContainsFunc(fields, func(f wire.Field) bool { return strings.EqualFold(f.Key, "id") || strings.EqualFold(f.Key, "name") })
	return identified || len(fields) > smallEnvelope && !envelopeName.MatchString(named.Obj().Name())
}

func (a *Analysis) indexModels(place *flow.Place) {
	if a.isModel(place.Type) {
		a.models[wire.Deref(place.Type)] = append(a.models[wire.Deref(place.Type)], place)
		return
	}
	for _, child := range place.Children {
		a.indexModels(child)
	}
}
