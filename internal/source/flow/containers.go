package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

// elements returns all that ranging over v gives.
func (f *frame) elements(v value, index any) (all value) {
	for _, a := range v {
		switch a.kind {
		case part:
			f.join(&all, f.element(a, index)...)
		case pointer, record:
			f.join(&all, a.cell.elements().load()...)
			for _, e := range a.cell.entries {
				f.join(&all, e.load()...)
			}
		case pieces, derived, encoded:
			f.join(&all, a.as(derived))
		case unknown, request, body, configured:
			f.join(&all, a)
		case zeroIf, sameLength, closure, text: // these have none of their own
		}
	}
	return all
}

func (f *frame) makeSlice(i *ssa.MakeSlice) {
	f.set(i, f.allocate(i, nil))
	f.useEach(slices.Concat(f.get(i.Len), f.get(i.Cap)), Parse)
	if measured := lengthOf(i.Len); measured != nil {
		f.set(i, f.get(measured).of(part, sameLength).as(sameLength)...)
	}
}

// leastLength returns how long a slice must be for index to be in range, where
// that is plain. A negative length counts from the end.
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

// needLength records an index that panics on a short slice or string.
func (f *frame) needLength(v value, length int64) {
	need := max(length, -length)
	for _, a := range v {
		switch {
		case need == 0 || !a.tracked() || a.kind == pieces && need == 1: // splitting always gives one piece
		case a.kind == derived || a.kind == encoded:
			f.useEach(value{a}, Parse)
		case a.kind == pieces || a.typ != nil && isString(a.typ):
			f.needNonZero(value{a}, Use{Kind: SplitIndex, Length: need})
		case a.typ == nil || wire.Nilable(a.typ):
			f.needNonZero(value{a}, Use{Kind: Index, Length: need})
		}
	}
}

func (f *frame) index(result, container, index ssa.Value, address bool) {
	v := f.get(container)
	if _, isPointer := container.Type().Underlying().(*types.Pointer); isPointer {
		v = f.dereference(v)
	}
	f.needLength(v, leastLength(index))
	f.useEach(f.get(index), Parse)
	var by any = index
	if n, isConst := intOf(index); isConst {
		by = n
	}
	for _, a := range v {
		if a.kind == pointer && address {
			f.set(result, atom{kind: pointer, cell: a.cell.elements()})
			continue
		}
		for _, element := range f.elements(value{a}, by) {
			element.addressed = address && element.kind == part
			f.set(result, element)
		}
	}
}

func (f *frame) slice(i *ssa.Slice) {
	v := f.get(i.X)
	for _, bound := range []ssa.Value{i.Low, i.High, i.Max} {
		if n := leastLength(bound); bound != nil {
			f.needLength(v, n-min(1, max(0, n)))
			f.useEach(f.get(bound), Parse)
		}
	}
	if isString(i.Type()) {
		v = slices.Concat(v.as(derived), v.markers())
	}
	f.set(i, v...)
}

// knownKeys returns the strings that a key may be, and whether those are all.
func knownKeys(keys value) (known []string, complete bool) {
	for _, key := range keys {
		if key.kind == text && !hasHole(key.text) {
			known = append(known, key.text)
		}
	}
	return known, len(known) > 0 && len(known) == len(keys)-len(keys.of(request))
}

func (f *frame) lookUp(i *ssa.Lookup) {
	keys := f.get(i.Index)
	containers := f.get(i.X)
	f.useEach(keys, Whole)
	known, complete := knownKeys(keys)
	var found value
	for _, a := range containers {
		switch container, isMap := i.X.Type().Underlying().(*types.Map); {
		case !isMap:
			f.needLength(value{a}, leastLength(i.Index))
		case a.kind == part:
			f.join(&found, f.entries(a, known, complete, i.Index, container.Elem())...)
		case a.kind == zeroIf:
			a.typ = container.Elem()
			f.join(&found, a)
		case a.kind == pointer && complete:
			f.join(&found, a.cell.elements().load()...)
			for _, key := range known {
				f.join(&found, a.cell.entry(key).load()...)
			}
		default:
			f.join(&found, f.elements(value{a}, nil)...)
		}
	}
	// What a table gives for a key from a response may be nothing.
	if _, isPointer := i.Type().Underlying().(*types.Pointer); isPointer && !i.CommaOk {
		for _, key := range keys.of(part, zeroIf, derived) {
			found = append(slices.Clip(found), atom{kind: zeroIf, when: key.exposure(), uncertain: true, place: key.place, typ: i.Type(), known: key.known, instance: key.instance})
		}
	}
	f.result(i, i.CommaOk, found)
}

// entries returns the values of a part that is a map, under the given keys and, unless those are all, under some other.
func (f *frame) entries(a atom, keys []string, complete bool, index ssa.Value, elem types.Type) (found value) {
	for _, key := range keys {
		if len(keys) > 1 {
			a.text = key
		}
		found = append(found, f.descend(a, childKey{step: schema.Field(key)}, elem)...)
	}
	a.text = ""
	if !complete {
		for _, guess := range f.descend(a, childKey{step: schema.AnyValue, by: index}, elem) {
			guess.place.Guessed = true
			found = append(found, guess)
		}
	}
	return found
}

func (f *frame) update(i *ssa.MapUpdate) {
	containers := f.get(i.Map)
	keys := f.merging(i.Key, f.here)
	v := f.merging(i.Value, f.here)
	f.needNonNil(containers, MapWrite)
	f.useEach(keys, Whole)
	known, complete := knownKeys(keys)
	for _, a := range containers.of(pointer) {
		f.write(a.cell.mapKeys(), keys)
		if !complete || len(known) > 1 {
			f.write(a.cell.elements(), v)
		} else {
			f.write(a.cell.entry(known[0]), slices.Concat(v, f.updateSkippedWhen(i)))
		}
	}
	if !containers.has(pointer) {
		f.output(slices.Concat(keys, v))
	}
}

// put stores v among the elements of a slice or channel, and reports whether it is one that is followed.
func (f *frame) put(containers, v value) bool {
	for _, a := range containers.of(pointer) {
		f.write(a.cell.elements(), v)
	}
	return containers.has(pointer)
}

func (f *frame) send(channel, v ssa.Value) {
	if !f.put(f.get(channel), f.get(v)) {
		f.escape(f.get(v))
	}
}

func (f *frame) next(i *ssa.Next) {
	containers := f.get(i.Iter)
	f.useEach(containers, Read)
	var keys value
	for _, a := range containers {
		if a.kind == pointer {
			f.join(&keys, a.cell.mapKeys().load()...)
		} else if a.kind != zeroIf {
			f.join(&keys, atom{kind: unknown})
		}
	}
	values := f.elements(containers, i)
	for _, a := range values.of(part) {
		// Code that looks at each key may treat each value in its own way.
		a.place.Guessed = a.place.Guessed || containers.has(part) && testsKey(i)
	}
	f.tuples[i] = []value{nil, keys, values}
}

func testsKey(loop *ssa.Next) bool {
	return slices.ContainsFunc(*loop.Referrers(), func(use ssa.Instruction) bool {
		key, ok := use.(*ssa.Extract)
		return ok && key.Index == 1 && slices.ContainsFunc(*key.Referrers(), func(use ssa.Instruction) bool {
			switch use.(type) {
			case *ssa.BinOp, *ssa.Lookup, *ssa.Call:
				return true
			}
			return false
		})
	})
}

func (f *frame) builtin(site ssa.CallInstruction, name string, args []value) {
	result := site.Value()
	switch {
	case name == "append" && result != nil:
		f.appendTo(result, args[0], args[1])
	case name == "copy":
		if elements := f.elements(args[1], site); !f.put(args[0], elements) {
			f.output(elements)
		}
	case name == "ssa:wrapnilchk":
		f.needNonNil(args[0], Deref)
		f.set(result, args[0]...)
	case (name == "min" || name == "max") && result != nil:
		f.set(result, slices.Concat(args...).as(derived)...)
	default:
		f.useEach(slices.Concat(args...), Read)
	}
}

func (f *frame) appendTo(result *ssa.Call, list, more value) {
	grown := f.allocate(result, nil)
	f.write(grown.cell.elements(), slices.Concat(f.elements(list, result), f.elements(more, result)))
	for _, argument := range result.Call.Args {
		f.write(grown.cell.elements(), f.merging(argument, f.here).of(unknown))
	}
	f.set(result, grown)
	f.set(result, more.of(part, sameLength).as(sameLength)...)
	for _, fact := range f.here.facts {
		if fact.kind == looping {
			f.set(result, atom{kind: sameLength, place: fact.place, instance: fact.instance, known: fact.before})
		}
	}
}
