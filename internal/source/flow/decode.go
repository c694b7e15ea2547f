package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

type originKey struct {
	site ssa.Instruction
	cell *cell
}

// sink says what a function does with a parameter.
type sink struct {
	// decoded: it reaches a JSON decoder. kept: it is put in a field, as a
	// request builder does with its result. fills: it may come back with data.
	decoded, kept, fills bool
}

// decodes handles the calls that yield a response, and reports whether site is one.
func (f *frame) decodes(site ssa.CallInstruction, args []value, out *outcome) bool {
	call := site.Common()
	pkg, name := program.Callee(call)
	switch ability := f.program.AbilityOf(call); {
	case ability == program.DecodesJSON && len(args) > 0:
		f.unmarshal(site, slices.Concat(append([]value{f.get(call.Value)}, args[:len(args)-1]...)...), args[len(args)-1])
		return true
	case ability == program.ReadsRawConfig && len(out.results) == 1:
		origin := f.origin(originKey{site: site}, call.Signature().Results().At(0).Type())
		origin.Host = name
		out.results[0] = value{f.hostValue(origin)}
		return true
	case ability == program.Fetches && f.program.Role(pkg) == program.Generated:
		output := call.Signature().Results().At(0).Type()
		origin := f.origin(originKey{site: site}, output)
		origin.operation = strings.TrimSuffix(wire.Deref(output).(*types.Named).Obj().Name(), "Output")
		out.results[0] = value{f.passed(rootOf(origin))}
		return true
	}
	return f.decodesArgument(site, args)
}

// hostValue gives all calls of one getter in a function the same identity, so
// that a test of one guards the next.
func (f *frame) hostValue(origin *Origin) atom {
	for _, other := range f.origins {
		if other.Host == origin.Host && other.Pos < origin.Pos {
			origin = other
		}
	}
	return rootOf(origin)
}

func rootOf(origin *Origin) atom { return atom{kind: data, place: origin.Root, typ: origin.Root.Type} }

func (f *frame) origin(key originKey, t types.Type) *Origin {
	if f.origins[key] == nil {
		f.places++
		origin := &Origin{Pos: f.position(), frame: f}
		origin.Root = &Place{Origin: origin, Type: t, id: f.places}
		f.origins[key], f.Origins = origin, append(f.Origins, origin)
	}
	return f.origins[key]
}

// unmarshal decides by where the bytes came from: configuration is no response.
func (f *frame) unmarshal(site ssa.Instruction, source, target value) {
	for _, a := range source {
		if a.kind != data {
			continue
		}
		if !wire.IsRaw(a.typ) {
			f.use(a, Use{Kind: Parsed})
			return
		}
		for _, c := range decodable(target) {
			f.write(c, f.descend(a, childKey{index: c}, c.typ, true))
		}
		return
	}
	if source.holds(func(a atom) bool { return a.kind == body }) || !source.has(local) && !source.has(text) {
		f.fill(site, target, []*ssa.Function{f.fn}, false)
	}
}

// decodable returns the variables that decoding into target fills.
func decodable(target value) []*cell {
	var cells []*cell
	for _, a := range target {
		if a.kind != pointer || a.cell.typ == nil || a.cell.parameter && !a.cell.contents.has(pointer) {
			continue
		}
		// A pointer to a variable that already points somewhere decodes there.
		if inner := decodable(a.cell.contents.only(func(held atom) bool { return held.cell != a.cell })); len(inner) > 0 && wire.Natural(a.cell.typ) != schema.Array {
			cells = append(cells, inner...)
		} else {
			cells = append(cells, a.cell)
		}
	}
	return cells
}

func (f *frame) fill(site ssa.Instruction, target value, decoders []*ssa.Function, assumed bool) bool {
	cells := decodable(target)
	for _, c := range cells {
		origin := f.origin(originKey{site, c}, c.typ)
		origin.Assumed = assumed
		for _, ability := range []program.Ability{program.RejectsUnknownKeys, program.ExpectsNoContent} {
			if slices.ContainsFunc(decoders, func(fn *ssa.Function) bool { return f.program.Can(fn, ability) }) {
				origin.Abilities |= ability
			}
		}
		f.write(c, value{rootOf(origin)})
	}
	return len(cells) > 0
}

// decodesArgument stops at an SDK's client: a call that is handed a variable
// as an interface{} to decode into. Nothing inside it bears on the provider.
func (f *frame) decodesArgument(site ssa.CallInstruction, args []value) bool {
	call := site.Common()
	targets := f.program.Targets(call)
	fetches := slices.ContainsFunc(targets, func(fn *ssa.Function) bool { return f.program.Can(fn, program.Fetches) || takesResponse(fn) })
	if !fetches && !f.program.Can(f.fn, program.Fetches) {
		return false
	}
	found := false
	for i, argument := range call.Args {
		if !types.IsInterface(argument.Type()) || !args[i].has(pointer) && !isZero(argument) {
			continue
		}
		for _, fn := range targets {
			if at := i + len(fn.Params) - len(call.Args); f.program.Body(fn) && at >= 0 && at < len(fn.Params) {
				if s := f.sinkOf(fn.Params[at]); s.decoded && fetches || s.kept && isUntouched(argument) {
					found = f.fill(site, args[i], targets, !s.decoded) || isZero(argument) || found
				}
			}
		}
	}
	return found
}

// handedBack models the clients that keep what they decoded in their response
// object, from which `response.Result().(*T)` takes it.
func (f *frame) handedBack(assertion *ssa.TypeAssert) value {
	call, isCall := assertion.X.(*ssa.Call)
	target, isPointer := assertion.AssertedType.(*types.Pointer)
	if !isCall || !isPointer || call.Call.StaticCallee() == nil || !takesResponse(call.Call.StaticCallee()) || !wire.Natural(target).Has(schema.Object|schema.Array) {
		return nil
	}
	for key := range f.origins {
		if key.cell != nil && types.Identical(key.cell.typ, target.Elem()) {
			return value{{kind: pointer, cell: key.cell}}
		}
	}
	result := value{{kind: pointer, cell: f.cellFor(assertion, target.Elem())}}
	f.fill(assertion, result, nil, true)
	return result
}

// isUntouched reports whether v points to a new variable that nothing has
// been put in, and so cannot be a request.
func isUntouched(v ssa.Value) bool {
	boxed, ok := v.(*ssa.MakeInterface)
	if !ok {
		return false
	}
	fresh, ok := boxed.X.(*ssa.Alloc)
	return ok && wire.Natural(fresh.Type()).Has(schema.Object|schema.Array) && !slices.ContainsFunc(*fresh.Referrers(), func(use ssa.Instruction) bool {
		if field, isField := use.(*ssa.FieldAddr); isField {
			return slices.ContainsFunc(*field.Referrers(), isStore)
		}
		store, stores := use.(*ssa.Store)
		return stores && store.Addr == fresh && !isZero(store.Val)
	})
}

func (in *interpreter) sinkOf(parameter *ssa.Parameter) sink {
	s, known := in.sinks[parameter]
	if !known {
		in.sinks[parameter] = sink{}
		in.follow(parameter, &s, map[ssa.Value]bool{})
		s.fills = s.fills || s.decoded
		in.sinks[parameter] = s
	}
	return s
}

// follow traces a parameter through its function, and through those it is passed to.
func (in *interpreter) follow(v ssa.Value, s *sink, seen map[ssa.Value]bool) {
	if seen[v] || v.Referrers() == nil {
		return
	}
	seen[v] = true
	for _, use := range *v.Referrers() {
		switch u := use.(type) {
		case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.ChangeType, *ssa.Phi, *ssa.TypeAssert, *ssa.Extract:
			in.follow(u.(ssa.Value), s, seen)
		case *ssa.UnOp:
			if _, isVariable := v.(*ssa.Parameter); !isVariable {
				in.follow(u, s, seen)
			}
		case *ssa.FieldAddr:
			s.fills = s.fills || slices.ContainsFunc(*u.Referrers(), isStore)
		case *ssa.Store:
			_, inField := u.Addr.(*ssa.FieldAddr)
			s.kept, s.fills = s.kept || inField && u.Val == v, s.fills || u.Addr == v
			if variable, isVariable := u.Addr.(*ssa.Alloc); isVariable {
				in.follow(variable, s, seen)
			}
		case *ssa.MakeClosure:
			in.follow(u.Fn.(*ssa.Function).FreeVars[slices.Index(u.Bindings, v)], s, seen)
		case ssa.CallInstruction:
			in.followCall(v, u, s, seen)
		}
	}
}

func (in *interpreter) followCall(v ssa.Value, site ssa.CallInstruction, s *sink, seen map[ssa.Value]bool) {
	call := site.Common()
	i := slices.Index(call.Args, v)
	if i < 0 {
		s.fills = s.fills || call.IsInvoke() // a method of its own may fill it
		return
	}
	if in.program.AbilityOf(call) == program.DecodesJSON {
		s.decoded = s.decoded || i == len(call.Args)-1
		return
	}
	for _, fn := range in.program.Targets(call) {
		if at := i + len(fn.Params) - len(call.Args); in.program.Body(fn) && at >= 0 && at < len(fn.Params) {
			inner := in.sinkOf(fn.Params[at])
			s.decoded, s.kept, s.fills = s.decoded || inner.decoded, s.kept || inner.kept, s.fills || inner.fills
		}
	}
	if result := site.Value(); result != nil && types.IsInterface(result.Type()) && types.IsInterface(v.Type()) && !isError(result.Type()) {
		in.follow(result, s, seen)
	}
}
