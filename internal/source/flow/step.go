package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
)

func (f *frame) step(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Alloc:
		f.allocate(i, i.Type().Underlying().(*types.Pointer).Elem())
	case *ssa.MakeMap, *ssa.MakeChan:
		f.allocate(i.(ssa.Value), nil)
	case *ssa.MakeSlice:
		f.allocate(i, nil)
		if measured := lengthOf(i.Len); measured != nil {
			f.set(i, derive(f.get(measured), sized)...)
		}
	case *ssa.MakeClosure:
		captured := f.cellFor(i, nil)
		for n, binding := range i.Bindings {
			f.write(captured.field(n, nil), f.get(binding))
		}
		f.set(i, atom{kind: closure, fn: i.Fn.(*ssa.Function), cell: captured})
	case *ssa.MakeInterface:
		f.set(i, f.get(i.X)...)
	case *ssa.ChangeInterface:
		f.set(i, f.get(i.X)...)
	case *ssa.ChangeType:
		f.convert(i, i.X)
	case *ssa.Convert:
		f.convert(i, i.X)
	case *ssa.Slice:
		f.slice(i)
	case *ssa.Phi:
		f.phi(i)
	case *ssa.Extract:
		f.extract(i)
	case *ssa.BinOp:
		f.binary(i)
	case *ssa.Return:
		f.exit(i)
	case *ssa.If:
		f.useAll(f.get(i.Cond), Read)
	case ssa.CallInstruction:
		f.call(i)
	default:
		f.access(instruction)
	}
}

// access handles the instructions that read or write memory.
func (f *frame) access(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.UnOp:
		f.unary(i)
	case *ssa.FieldAddr:
		f.set(i, f.field(f.dereference(f.get(i.X)), i.X.Type(), i.Field, true)...)
	case *ssa.Field:
		f.set(i, f.field(f.get(i.X), i.X.Type(), i.Field, false)...)
	case *ssa.IndexAddr:
		f.index(i, i.X, i.Index, true)
	case *ssa.Index:
		f.index(i, i.X, i.Index, false)
	case *ssa.Lookup:
		f.lookUp(i)
	case *ssa.TypeAssert:
		f.assert(i)
	case *ssa.Store:
		f.store(i)
	case *ssa.MapUpdate:
		f.hazard(f.get(i.Map), Use{Kind: MapWrite})
		f.put(f.get(i.Map), f.get(i.Value))
	case *ssa.Send:
		f.put(f.get(i.Chan), f.get(i.X))
	case *ssa.Range:
		f.set(i, f.get(i.X)...)
	case *ssa.Next:
		f.useEach(f.get(i.Iter), Read)
		f.tuples[i] = []value{nil, nil, f.elements(f.get(i.Iter), i)}
	case *ssa.Select:
		f.tuples[i] = []value{nil, nil}
		for _, state := range i.States {
			if state.Send != nil {
				f.put(f.get(state.Chan), f.get(state.Send))
			} else {
				f.tuples[i] = append(f.tuples[i], f.elements(f.get(state.Chan), nil))
			}
		}
	}
}

func (f *frame) cellFor(v ssa.Value, t types.Type) *cell {
	if f.cells[v] == nil {
		f.cells[v] = &cell{typ: t}
	}
	return f.cells[v]
}

func (f *frame) allocate(v ssa.Value, t types.Type) {
	f.set(v, atom{kind: pointer, cell: f.cellFor(v, t)})
}

func (f *frame) write(c *cell, v value) {
	if f.join(&c.contents, v.only(sound)...) {
		if f.heapVersion++; c.read {
			f.lateWrites++
		}
	}
}

// derive returns atoms of another kind for the data in v.
func derive(v value, kind atomKind) value {
	var derived value
	for _, a := range v {
		if a.kind == data || a.kind == sized {
			derived = append(derived, atom{kind: kind, place: a.place, instance: a.instance, known: a.known})
		}
	}
	return derived
}

func (f *frame) useEach(v value, kind UseKind) {
	for _, a := range v {
		if a.tracked() {
			f.use(a, Use{Kind: kind})
		}
	}
}

// hazard records a use that panics on nil, for each part that may be.
func (f *frame) hazard(v value, u Use) {
	for _, a := range v {
		switch {
		case a.addressed || a.kind != hollow && (a.kind != data || !wire.Nilable(a.typ)):
		case a.known.has(a.place, notNil, 0) && (!a.onEmpty || a.known.has(a.place, longEnough, 1)):
		default:
			f.use(a, u)
		}
	}
}

// dereference returns what the pointers in v point to. Cells stay pointers.
func (f *frame) dereference(v value) value {
	f.hazard(v, Use{Kind: Deref})
	var targets value
	for _, a := range v {
		if a.kind == data && a.addressed {
			a.addressed = false
		} else if a.kind == data {
			pointer, isPointer := a.typ.Underlying().(*types.Pointer)
			if !isPointer {
				continue
			}
			a = f.passed(a)
			a.typ = pointer.Elem()
		}
		if a.kind != hollow {
			targets = append(targets, a)
		}
	}
	return targets
}

func (f *frame) unary(i *ssa.UnOp) {
	switch i.Op {
	case token.MUL:
		if field, ok := i.X.(*ssa.FieldAddr); ok && program.FieldOf(field).Name() == "Body" && program.IsNamed(field.X.Type(), "net/http", "Response") {
			f.set(i, atom{kind: body})
		}
		for _, a := range f.dereference(f.get(i.X)) {
			if a.kind == pointer {
				f.set(i, f.load(a.cell)...)
			} else {
				f.set(i, a)
			}
		}
	case token.ARROW:
		f.result(i, i.CommaOk, f.elements(f.get(i.X), nil))
	default:
		f.useEach(f.get(i.X), Read)
	}
}

func (f *frame) result(v ssa.Value, commaOk bool, atoms value) {
	if commaOk {
		f.tuples[v] = []value{atoms, nil}
	} else {
		f.set(v, atoms...)
	}
}

// field selects from structs: from their cells, and from whatever struct has
// been stored in those whole.
func (f *frame) field(structs value, structType types.Type, n int, address bool) value {
	layout := wire.Deref(structType).Underlying().(*types.Struct)
	var fields value
	seen := map[*cell]bool{}
	for i := 0; i < len(structs); i++ {
		switch a := structs[i]; {
		case a.kind == data && types.IdenticalIgnoreTags(a.typ.Underlying(), layout):
			for _, member := range f.member(a, a.typ, n) {
				member.addressed = address
				f.join(&fields, member)
			}
		case (a.kind == pointer || a.kind == record) && !seen[a.cell]:
			seen[a.cell] = true
			if c := a.cell.field(n, layout.Field(n).Type()); address {
				f.join(&fields, atom{kind: pointer, cell: c})
			} else {
				f.join(&fields, f.load(c)...)
			}
			structs = append(slices.Clip(structs), f.narrow(a.cell.contents, f.here).only(func(held atom) bool { return held.kind != pointer })...)
		case a.kind >= body:
			f.join(&fields, a)
		}
	}
	return fields
}

// leastLength returns how long a slice must be for index to be in range, where that is plain.
func leastLength(index ssa.Value) int64 {
	if n, ok := intOf(index); ok {
		return n + 1
	}
	if back, ok := index.(*ssa.BinOp); ok && back.Op == token.SUB && lengthOf(back.X) != nil {
		n, _ := intOf(back.Y)
		return -n
	}
	return 0
}

// needLength records an index that panics on a short slice or string. A
// negative length counts from the end.
func (f *frame) needLength(v value, length int64) {
	for _, a := range v {
		kind, need := Index, max(length, -length)
		if a.kind == pieces || a.kind == data && isString(a.typ) {
			kind = SplitIndex
		}
		// Splitting always gives one piece.
		harmless := a.kind == pieces && need == 1 || a.kind == data && wire.Natural(a.typ) == schema.Array && !wire.Nilable(a.typ)
		if a.tracked() && need > 0 && !harmless && !a.known.has(a.place, longEnough, need) {
			f.use(a, Use{Kind: kind, Length: need})
		}
	}
}

func (f *frame) index(result, container, index ssa.Value, address bool) {
	v := f.get(container)
	if _, isPointer := container.Type().Underlying().(*types.Pointer); isPointer {
		v = f.dereference(v)
	}
	f.needLength(v, leastLength(index))
	var tag any = index
	if n, isConst := intOf(index); isConst {
		tag = n
	}
	if !address {
		f.set(result, f.elements(v, tag)...)
		return
	}
	for _, a := range v {
		if a.kind == pointer {
			f.set(result, atom{kind: pointer, cell: a.cell.elements()})
			continue
		}
		for _, element := range f.elements(value{a}, tag) {
			element.addressed = element.kind == data
			f.set(result, element)
		}
	}
}

func (f *frame) slice(i *ssa.Slice) {
	v := f.get(i.X)
	for _, bound := range []ssa.Value{i.Low, i.High} {
		if n := leastLength(bound); bound != nil {
			f.needLength(v, n-min(1, max(0, n)))
		}
	}
	f.set(i, v...)
}

func (f *frame) lookUp(i *ssa.Lookup) {
	keys := f.get(i.Index)
	f.useEach(keys, Read)
	var found value
	for _, a := range f.get(i.X) {
		if a.kind != data {
			f.join(&found, f.elements(value{a}, nil)...)
		} else if container, isMap := a.typ.Underlying().(*types.Map); isMap {
			f.join(&found, f.entries(a, keys, i.Index, container.Elem())...)
		}
	}
	f.result(i, i.CommaOk, found)
}

// entries returns the values of a map under the given keys, or under some key if they are unknown.
func (f *frame) entries(a atom, keys value, index ssa.Value, elem types.Type) value {
	var found value
	for _, key := range keys {
		if key.kind == text && !hasHole(key.text) {
			found = append(found, f.descend(a, childKey{step: schema.Field(key.text)}, elem, false)...)
		}
	}
	if len(found) == 0 || len(keys) >= maxTexts {
		for _, guess := range f.descend(a, childKey{step: schema.AnyValue, index: index}, elem, false) {
			guess.place.Guessed, found = true, append(found, guess)
		}
	}
	return found
}

func (f *frame) assert(i *ssa.TypeAssert) {
	passing := f.handedBack(i)
	for _, a := range f.get(i.X) {
		switch {
		case a.kind == data && types.IsInterface(a.typ) && !a.addressed:
			f.use(a, Use{Kind: Read})
			if !i.CommaOk {
				if !a.known.has(a.place, typed, 0) {
					f.use(a, Use{Kind: Assert, Asserted: i.AssertedType})
				}
				a = f.passed(a)
			}
			if a.typ = i.AssertedType; wire.Natural(a.typ) == schema.Object && !isDynamicMap(a.typ) {
				// The decoder never puts a struct there; unless a discriminator did.
				f.use(a, Use{Kind: Lost})
			}
		case !fits(a, i.AssertedType):
			continue
		}
		passing = append(passing, a)
	}
	f.result(i, i.CommaOk, passing)
}

func isDynamicMap(t types.Type) bool {
	_, is := t.Underlying().(*types.Map)
	return is
}

// dynamicType returns the type that an interface holding a has, if that is known.
func dynamicType(a atom) types.Type {
	switch {
	case a.kind == data && a.addressed:
		return types.NewPointer(a.typ)
	case a.kind == data && !types.IsInterface(a.typ):
		return a.typ
	case a.kind == pointer && a.cell.typ != nil && wire.Natural(a.cell.typ) == schema.Object:
		return types.NewPointer(a.cell.typ)
	}
	return nil
}

// fits keeps apart the values of different types that share an interface{}.
func fits(a atom, asserted types.Type) bool {
	t := dynamicType(a)
	if a.kind == hollow {
		return wire.Nilable(asserted)
	}
	return t == nil || types.Identical(t, asserted) || types.IsInterface(asserted) && types.AssignableTo(t, asserted)
}

func (f *frame) convert(result, from ssa.Value) {
	for _, a := range f.get(from) {
		// A struct keeps the type whose tags decoded it.
		if a.kind == data && !a.addressed && wire.Natural(a.typ) != schema.Object && !wire.IsRaw(a.typ) {
			a.typ = result.Type()
		}
		f.set(result, a)
	}
}

func (f *frame) phi(i *ssa.Phi) {
	for n, edge := range i.Edges {
		if s := f.edge(i.Block().Preds[n], i.Block(), 0); !s.dead {
			f.set(i, f.getOrNil(edge, s).only(sound)...)
		}
	}
}

// getOrNil is get, but a literal nil stands for the parts whose being nil led here.
func (f *frame) getOrNil(v ssa.Value, s situation) value {
	if c, isConst := v.(*ssa.Const); isConst && c.IsNil() && !isError(c.Type()) {
		return s.causes
	}
	return f.getIn(v, s)
}

func (f *frame) extract(i *ssa.Extract) {
	if tuple := f.tuples[i.Tuple]; i.Index < len(tuple) {
		f.set(i, tuple[i.Index]...)
	}
}

func (f *frame) binary(i *ssa.BinOp) {
	x, y := f.get(i.X), f.get(i.Y)
	f.useEach(x, Read)
	f.useEach(y, Read)
	if i.Op == token.ADD && isString(i.Type()) {
		f.set(i, concatenate(x, y)...)
		f.set(i, slices.Concat(x.markers(), y.markers())...)
	}
}

// put stores v among the elements of a slice, map or channel.
func (f *frame) put(container, v value) {
	stored := false
	for _, a := range container {
		if a.kind == pointer {
			f.write(a.cell.elements(), v)
			stored = true
		}
	}
	if !stored {
		f.letGo(v)
	}
}

func (f *frame) store(i *ssa.Store) {
	targets, v := f.get(i.Addr), f.getOrNil(i.Val, f.here)
	if _, isField := i.Addr.(*ssa.FieldAddr); isField {
		f.noteTexts(v)
	}
	if wire.Nilable(i.Val.Type()) && !v.has(hollow) {
		v = slices.Concat(v, f.skippedWhen(i))
	}
	stored := false
	for _, target := range f.dereference(targets) {
		previous := value{target}
		if target.kind == pointer {
			previous, stored = target.cell.contents, true
			f.write(target.cell, v)
			if _, spilled := i.Val.(*ssa.Parameter); spilled && types.IsInterface(i.Val.Type()) {
				target.cell.parameter = true
			}
		}
		if _, isConst := i.Val.(*ssa.Const); !isConst && !slices.ContainsFunc(v, atom.tracked) {
			// A default has taken the place of what was there.
			f.here = f.here.and(factsOf(previous, []guardKind{notNil}, 0))
		}
	}
	if !stored {
		f.letGo(v)
	}
}

// skippedWhen returns the parts whose being nil leaves a fresh struct's field
// unset: the `if wire.X != nil { model.X = … }` of a converter.
func (f *frame) skippedWhen(store *ssa.Store) value {
	field, isField := store.Addr.(*ssa.FieldAddr)
	if !isField || len(store.Block().Preds) != 1 {
		return nil
	}
	fresh, isFresh := field.X.(*ssa.Alloc)
	test := store.Block().Preds[0]
	if !isFresh || fresh.Block() == store.Block() || len(test.Succs) != 2 {
		return nil
	}
	for _, use := range *fresh.Referrers() {
		if other, ok := use.(*ssa.FieldAddr); ok && other != field && other.Field == field.Field && slices.ContainsFunc(*other.Referrers(), isStore) {
			return nil
		}
	}
	condition := test.Instrs[len(test.Instrs)-1].(*ssa.If).Cond
	return f.implied(condition, store.Block() != test.Succs[0], 0).causes
}

func isStore(instruction ssa.Instruction) bool {
	_, is := instruction.(*ssa.Store)
	return is
}

// letGo records that v goes where it cannot be followed. That is the end of a
// plain scalar's story, but anything else might yet be dereferenced.
func (f *frame) letGo(v value) {
	v.reach(func(a atom) bool {
		if a.isScalar() {
			f.use(a, Use{Kind: Read})
		} else if a.tracked() {
			f.use(a, Use{Kind: Lost})
		}
		return true
	})
}

// exit gathers results, and what a true or successful result implies.
func (f *frame) exit(i *ssa.Return) {
	failed := false
	if len(i.Results) > 0 {
		switch last := i.Results[len(i.Results)-1]; {
		case isError(last.Type()):
			if failed = f.isFailure(last); !failed {
				f.implies[true] = f.implies[true].or(f.here)
			}
		case last.Type() == types.Typ[types.Bool]:
			failed = len(i.Results) > 1 && f.implied(last, true, 0).dead
			for _, truth := range []bool{true, false} {
				f.implies[truth] = f.implies[truth].or(f.here.and(f.implied(last, truth, 0)))
			}
		}
	}
	for n, result := range i.Results {
		for _, a := range f.getOrNil(result, f.here) {
			a.failed = a.kind == hollow && (failed || a.failed)
			f.join(&f.results[n], a)
		}
	}
}

// isFailure reports whether a returned error is surely not nil.
func (f *frame) isFailure(err ssa.Value) bool {
	switch e := err.(type) {
	case *ssa.MakeInterface:
		return true
	case *ssa.UnOp:
		if _, isSentinel := e.X.(*ssa.Global); isSentinel {
			return true
		}
	case *ssa.Call:
		return !slices.ContainsFunc(f.program.Targets(&e.Call), func(fn *ssa.Function) bool { return f.program.Can(fn, program.Fetches) })
	}
	return err.Referrers() != nil && slices.ContainsFunc(*err.Referrers(), func(use ssa.Instruction) bool {
		test, ok := use.(*ssa.BinOp)
		return ok && test.Op == token.NEQ && len(test.Block().Succs) == 2 && len(test.Block().Succs[0].Preds) == 1 && test.Block().Succs[0].Dominates(f.at.Block())
	})
}
