package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
)

// valueTable holds what each SSA value of a frame may be. Every value and cell grows through it, within the bounds.
type valueTable struct {
	*scope
	uses  *recorder
	parts *partTree

	atoms  map[ssa.Value]value
	tuples map[ssa.Value][]value
	cells  map[ssa.Value]*cell
	// changed means that some value has grown in this pass.
	changed bool
}

func newValueTable(s *scope, uses *recorder, parts *partTree) *valueTable {
	return &valueTable{
		scope: s, uses: uses, parts: parts,
		atoms: map[ssa.Value]value{}, tuples: map[ssa.Value][]value{}, cells: map[ssa.Value]*cell{},
	}
}

// get returns an operand, as narrowed by the guards that hold here.
func (vt *valueTable) get(v ssa.Value) value { return vt.getIn(v, vt.here) }

func (vt *valueTable) getIn(v ssa.Value, s situation) value {
	switch operand := v.(type) {
	case *ssa.Function:
		return value{{kind: closure, fn: operand}}
	case *ssa.Global:
		return value{{kind: pointer, cell: vt.global(operand)}}
	case *ssa.Const:
		if spelled, ok := ssaform.StringOf(operand); ok {
			return literals(spelled)
		}
		return nil
	case *ssa.Extract:
		if slices.Contains(s.facts, fact{kind: succeeded, tuple: operand.Tuple}) {
			return vt.narrow(vt.atoms[v].succeeding(), s, inRegister)
		}
	}
	return vt.narrow(vt.atoms[v], s, inRegister)
}

// merging returns an operand that is about to be joined with others. A literal zero stands for the parts whose
// being nil led here, as in `if vm.Zone == nil { return nil }`. A string of which nothing is known is marked
// unknown, so that the known ones are not taken for all.
func (vt *valueTable) merging(v ssa.Value, s situation) value {
	atoms := vt.getIn(v, s)
	t := v.Type()
	switch {
	case ssaform.IsZero(v) && !ssaform.IsError(t) && !ssaform.IsDiagnostics(t):
		return slices.Concat(atoms, s.causes.ofType(t))
	case ssaform.HoldsText(t) && len(atoms.without(request)) == 0:
		return append(slices.Clip(atoms), atom{kind: unknown})
	}
	return atoms
}

// narrow writes the facts of a situation into the atoms that they concern.
func (vt *valueTable) narrow(v value, s situation, from readFrom) value {
	if len(s.facts) == 0 || !v.anyTracked() && !v.has(text) {
		return v
	}
	vt.budget.spend(len(v) * len(s.facts) / atomsPerStep)
	narrowed := make(value, 0, len(v))
	places := placesOf(v)
	for _, a := range v {
		a = vt.narrowAtom(a, s, places, from)
		isExcluded := len(v) > 1 && s.excludesKey(a.text)
		if !isExcluded && !slices.Contains(narrowed, a) {
			narrowed = append(narrowed, a)
		}
	}
	return narrowed
}

func (vt *valueTable) narrowAtom(a atom, s situation, places placeFilter, from readFrom) atom {
	// A slice that a loop is still filling says nothing about the loop's list.
	if !a.tracked() || a.kind == sameLength && s.isLooping(a.place) {
		return a
	}
	for i := range s.facts {
		known := &s.facts[i]
		if known.kind == keyed && a.kind == part && a.place == known.place {
			a = vt.parts.underKey(a, known.key)
		}
		if known.covers(a, places, from) {
			a.guards = vt.guards.learn(a.guards, known.guard)
		}
	}
	return a
}

func (vt *valueTable) set(v ssa.Value, atoms ...atom) {
	known := vt.atoms[v]
	count := len(known)
	if len(atoms) == 0 || !vt.join(&known, atoms...) {
		return
	}
	vt.atoms[v] = known
	// A URL that a loop keeps extending is no reason for another pass.
	matters := func(a atom) bool { return !a.isMarker() && !urltext.HasHole(a.text) }
	vt.changed = vt.changed || slices.ContainsFunc(known[count:], matters)
}

func (vt *valueTable) result(v ssa.Value, commaOk bool, atoms value) {
	if commaOk {
		vt.tuples[v] = []value{atoms, nil}
	} else {
		vt.set(v, atoms...)
	}
}

func (vt *valueTable) allocate(v ssa.Value, t types.Type) atom {
	if vt.cells[v] == nil {
		vt.cells[v] = &cell{typ: t}
	}
	return atom{kind: pointer, cell: vt.cells[v]}
}

// join adds more to v, and reports whether that changed it. What does not fit escapes.
func (vt *valueTable) join(v *value, more ...atom) (changed bool) {
	vt.budget.spend(len(more) * len(*v) / atomsPerStep)
	for _, a := range more {
		// Texts and markers give way first, to leave room for the parts.
		if a.kind == text && len(*v) >= maxTexts || a.kind == request && len(*v) >= maxAtoms/2 {
			a = atom{kind: unknown}
		}
		switch {
		case slices.Contains(*v, a):
		case len(*v) >= maxAtoms && a.kind != unknown:
			vt.uses.escape(value{a})
		default:
			if !changed {
				*v = slices.Clip(*v) // values are shared
			}
			*v = append(*v, a)
			changed = true
		}
	}
	return changed
}

// write adds v to what a cell may hold.
func (vt *valueTable) write(c *cell, v value) {
	// Prose is neither a key nor a URL, and a provider's schemas are full of it.
	terse := v.only(func(a atom) bool { return a.kind != text || !strings.Contains(a.text, " ") })
	if len(terse) < len(v) {
		v = slices.Concat(terse, value{{kind: unknown}})
	}
	grew := vt.join(&c.contents, v.succeeding()...)
	if grew && c.read {
		vt.heap.lateWrites++
	}
}

// global returns the cell of a package's variable, as the package's initialiser leaves it.
func (vt *valueTable) global(variable *ssa.Global) *cell {
	if initialiser := variable.Pkg.Func("init"); !vt.frames.started[initialiser] && vt.program.Body(initialiser) {
		vt.frames.share(initialiser, nil)
	}
	if vt.heap.globals[variable] == nil {
		vt.heap.globals[variable] = &cell{typ: variable.Type().(*types.Pointer).Elem()}
	}
	return vt.heap.globals[variable]
}

// variadic returns each of the arguments that a call spells out in its last place.
func (vt *valueTable) variadic(packed ssa.Value) (operands []value) {
	slice, ok := packed.(*ssa.Slice)
	if !ok || slice.X.Referrers() == nil {
		return nil
	}
	for _, use := range *slice.X.Referrers() {
		if slot, isSlot := use.(*ssa.IndexAddr); isSlot && len(*slot.Referrers()) == 1 {
			if store, isStore := (*slot.Referrers())[0].(*ssa.Store); isStore {
				operands = append(operands, vt.get(store.Val))
			}
		}
	}
	return operands
}
