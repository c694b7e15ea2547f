// Package sink says what a function does with a parameter: whether it decodes into
// it, keeps it or fills it. That lets package flow stop at a call such as
// client.Do(request, &vm), without interpreting the client.
//
// It follows the parameter through the calls, closures and fields that it is passed
// to, by types alone. It assumes that every load of a field may see every store.
package sink

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/ssaform"
)

// Fate is what becomes of a parameter.
type Fate struct {
	// Codecs are those that decode into it.
	Codecs model.Codec
	// Strict means that one of them surely rejects unknown keys.
	Strict bool
	// Heeded means that the error of one of them is handed on or acted upon.
	Heeded bool
	// Kept means that it is put in a field, as a request builder does with its result.
	Kept bool
	// Fills means that it may come back with something in it.
	Fills bool
}

// Add takes in what becomes of the parameter on another way.
func (s *Fate) Add(other Fate) {
	s.Codecs |= other.Codecs
	s.Strict = s.Strict || other.Strict
	s.Heeded = s.Heeded || other.Heeded
	s.Kept = s.Kept || other.Kept
	s.Fills = s.Fills || other.Fills
}

// Tracer remembers the parameters and fields that it has traced.
type Tracer struct {
	program *program.Program
	// known holds parameters and fields. One that is still being traced has nothing yet.
	known map[any]Fate
}

// NewTracer returns a Tracer for the functions of p.
func NewTracer(p *program.Program) *Tracer { return &Tracer{program: p, known: map[any]Fate{}} }

// Of returns what becomes of a parameter.
func (t *Tracer) Of(parameter *ssa.Parameter) Fate { return t.trace(parameter, parameter) }

// OfArgument returns what any of the targets does with argument i of a call that has count of them.
func (t *Tracer) OfArgument(targets []*ssa.Function, i, count int) (s Fate) {
	for _, fn := range targets {
		if t.program.Body(fn) && len(fn.Params) == count {
			s.Add(t.Of(fn.Params[i]))
		}
	}
	return s
}

func (t *Tracer) trace(key any, values ...ssa.Value) Fate {
	s, known := t.known[key]
	if !known {
		t.known[key] = Fate{}
		seen := map[ssa.Value]bool{}
		for _, v := range values {
			t.follow(v, &s, seen)
		}
		s.Fills = s.Fills || s.Codecs != 0
		t.known[key] = s
	}
	return s
}

// OfField says what becomes of a value that is stored in a field of an interface type.
func (t *Tracer) OfField(field *types.Var) Fate {
	var loads []ssa.Value
	for _, load := range t.program.Loads(field) {
		loads = append(loads, load)
	}
	s := t.trace(field, loads...)
	byLibrary := model.CodecFilling(field)
	return Fate{Codecs: s.Codecs | byLibrary, Strict: s.Strict, Heeded: s.Heeded || byLibrary != 0, Kept: true}
}

func (t *Tracer) follow(v ssa.Value, s *Fate, seen map[ssa.Value]bool) {
	if seen[v] || v.Referrers() == nil {
		return
	}
	seen[v] = true
	for _, use := range *v.Referrers() {
		switch u := use.(type) {
		case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.ChangeType, *ssa.Phi, *ssa.TypeAssert, *ssa.Extract:
			t.follow(u.(ssa.Value), s, seen)
		case *ssa.UnOp:
			if _, isParameter := v.(*ssa.Parameter); !isParameter {
				t.follow(u, s, seen)
			}
		case *ssa.FieldAddr:
			var inner Fate
			t.follow(u, &inner, seen)
			s.Fills = s.Fills || inner.Fills || inner.Codecs != 0
		case *ssa.MapUpdate:
			s.Fills = s.Fills || u.Map == v
		case *ssa.Store:
			t.followStore(v, u, s, seen)
		case *ssa.MakeClosure:
			t.follow(u.Fn.(*ssa.Function).FreeVars[slices.Index(u.Bindings, v)], s, seen)
		case ssa.CallInstruction:
			t.followCall(v, u, s, seen)
		}
	}
}

func (t *Tracer) followStore(v ssa.Value, store *ssa.Store, s *Fate, seen map[ssa.Value]bool) {
	if store.Addr == v {
		_, isOwnVariable := v.(*ssa.Alloc)
		s.Fills = s.Fills || !isOwnVariable
		return
	}
	switch address := store.Addr.(type) {
	case *ssa.Alloc:
		t.follow(address, s, seen)
	case *ssa.FieldAddr:
		if types.IsInterface(v.Type()) {
			s.Add(t.OfField(ssaform.FieldOf(address)))
		}
	}
}

func (t *Tracer) followCall(v ssa.Value, site ssa.CallInstruction, s *Fate, seen map[ssa.Value]bool) {
	call := site.Common()
	i := slices.Index(call.Args, v)
	if i < 0 {
		s.Fills = s.Fills || call.IsInvoke() // a method of its own may fill it
		return
	}
	if known := t.program.Model(call); known.Effect != model.Unmodelled {
		if known.Effect == model.Decodes && i == len(call.Args)-1 {
			s.Add(Fate{Codecs: known.Codec, Strict: t.program.IsStrict(site), Heeded: !ssaform.IgnoresError(site)})
		}
		return
	}
	for _, fn := range t.program.Targets(call) {
		if at := i + len(fn.Params) - len(call.Args); t.program.Body(fn) && at >= 0 && at < len(fn.Params) {
			inner := t.Of(fn.Params[at])
			inner.Heeded = inner.Heeded && !ssaform.IgnoresError(site)
			s.Add(inner)
		}
	}
	// An interface that comes back from a call may be the one that went in.
	result := site.Value()
	if result != nil && types.IsInterface(v.Type()) && isInterfaceButNoError(result.Type()) {
		t.follow(result, s, seen)
	}
}

func isInterfaceButNoError(t types.Type) bool { return types.IsInterface(t) && !ssaform.IsError(t) }
