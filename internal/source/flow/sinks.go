package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
)

// sink says what a function does with a parameter.
type sink struct {
	// codecs are those that decode into it; strict means that one surely rejects unknown keys.
	codecs model.Codec
	strict bool
	// kept means that it is put in a field, as a request builder does with its result.
	kept bool
	// fills means that it may come back with something in it.
	fills bool
}

func (s *sink) add(other sink) {
	s.codecs, s.strict, s.kept, s.fills = s.codecs|other.codecs, s.strict || other.strict, s.kept || other.kept, s.fills || other.fills
}

// sinks traces parameters through the functions and fields that they are passed to, without any value.
type sinks struct {
	program *program.Program
	// known holds parameters and fields. One that is still being traced has nothing yet.
	known map[any]sink
}

func newSinks(p *program.Program) *sinks { return &sinks{p, map[any]sink{}} }

func (t *sinks) of(parameter *ssa.Parameter) sink { return t.trace(parameter, parameter) }

func (t *sinks) trace(key any, values ...ssa.Value) sink {
	s, known := t.known[key]
	if !known {
		t.known[key] = sink{}
		seen := map[ssa.Value]bool{}
		for _, v := range values {
			t.follow(v, &s, seen)
		}
		s.fills = s.fills || s.codecs != 0
		t.known[key] = s
	}
	return s
}

// ofField says what becomes of a value that is stored in a field of an interface type.
func (t *sinks) ofField(field *types.Var) sink {
	var loads []ssa.Value
	for _, load := range t.program.Loads(field) {
		loads = append(loads, load)
	}
	s := t.trace(field, loads...)
	return sink{codecs: s.codecs | model.CodecFilling(field), strict: s.strict, kept: true}
}

func (t *sinks) follow(v ssa.Value, s *sink, seen map[ssa.Value]bool) {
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
			var inner sink
			t.follow(u, &inner, seen)
			s.fills = s.fills || inner.fills || inner.codecs != 0
		case *ssa.MapUpdate:
			s.fills = s.fills || u.Map == v
		case *ssa.Store:
			t.followStore(v, u, s, seen)
		case *ssa.MakeClosure:
			t.follow(u.Fn.(*ssa.Function).FreeVars[slices.Index(u.Bindings, v)], s, seen)
		case ssa.CallInstruction:
			t.followCall(v, u, s, seen)
		}
	}
}

func (t *sinks) followStore(v ssa.Value, store *ssa.Store, s *sink, seen map[ssa.Value]bool) {
	if store.Addr == v {
		_, isOwnVariable := v.(*ssa.Alloc)
		s.fills = s.fills || !isOwnVariable
		return
	}
	switch address := store.Addr.(type) {
	case *ssa.Alloc:
		t.follow(address, s, seen)
	case *ssa.FieldAddr:
		if types.IsInterface(v.Type()) {
			s.add(t.ofField(program.FieldOf(address)))
		}
	}
}

func (t *sinks) followCall(v ssa.Value, site ssa.CallInstruction, s *sink, seen map[ssa.Value]bool) {
	call := site.Common()
	i := slices.Index(call.Args, v)
	if i < 0 {
		s.fills = s.fills || call.IsInvoke() // a method of its own may fill it
		return
	}
	if known := t.program.Model(call); known.Effect != model.Unmodelled {
		if known.Effect == model.Decodes && i == len(call.Args)-1 {
			s.add(sink{codecs: known.Codec, strict: isStrict(t.program, site)})
		}
		return
	}
	for _, fn := range t.program.Targets(call) {
		if at := i + len(fn.Params) - len(call.Args); t.program.Body(fn) && at >= 0 && at < len(fn.Params) {
			s.add(t.of(fn.Params[at]))
		}
	}
	if result := site.Value(); result != nil && types.IsInterface(result.Type()) && types.IsInterface(v.Type()) && !isError(result.Type()) {
		t.follow(result, s, seen)
	}
}

// isStrict reports whether the decoder of a call has been told, on every way there, to reject unknown keys.
func isStrict(p *program.Program, decode ssa.CallInstruction) bool {
	decoder := decode.Common().Args[0]
	return decoder.Referrers() != nil && slices.ContainsFunc(*decoder.Referrers(), func(use ssa.Instruction) bool {
		call, ok := use.(*ssa.Call)
		return ok && p.Model(&call.Call).Effect == model.RejectsUnknownKeys && call.Block().Dominates(decode.Block())
	})
}
