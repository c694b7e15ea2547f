package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/source/urltext"
)

// containers interprets slices, maps and channels.
type containers struct {
	*scope
	uses    *recorder
	parts   *partTree
	values  *valueTable
	skipped *skippedWrites
	memory  *memory
}

// elements returns all that ranging over v gives.
func (ct *containers) elements(v value, index any) (all value) {
	for _, a := range v {
		switch a.kind {
		case part:
			ct.values.join(&all, ct.parts.element(a, index)...)
		case pointer, record:
			ct.values.join(&all, a.cell.elements().load()...)
			for _, e := range a.cell.entries {
				ct.values.join(&all, e.load()...)
			}
		case pieces, derived, encoded:
			ct.values.join(&all, a.as(derived))
		case unknown, request, body, configured:
			ct.values.join(&all, a)
		case zeroIf, sameLength, closure, text: // these have none of their own
		}
	}
	return all
}

func (ct *containers) makeSlice(i *ssa.MakeSlice) {
	ct.values.set(i, ct.values.allocate(i, nil))
	ct.uses.useEach(slices.Concat(ct.values.get(i.Len), ct.values.get(i.Cap)), Parse)
	if measured := ssaform.LengthOf(i.Len); measured != nil {
		ct.values.set(i, ct.values.get(measured).of(part, sameLength).as(sameLength)...)
	}
}

// leastLength returns how long a slice must be for index to be in range, where
// that is plain. A negative length counts from the end.
func leastLength(index ssa.Value) int64 {
	if n, ok := ssaform.IntOf(index); ok {
		return n + 1
	}
	if back, ok := index.(*ssa.BinOp); ok && back.Op == token.SUB && ssaform.LengthOf(back.X) != nil {
		n, _ := ssaform.IntOf(back.Y)
		return -n
	}
	return 0
}

func (ct *containers) index(result, container, index ssa.Value, want selection) {
	v := ct.values.get(container)
	if ssaform.IsPointer(container.Type()) {
		v = ct.memory.dereference(v)
	}
	ct.uses.needLength(v, leastLength(index))
	ct.uses.useEach(ct.values.get(index), Parse)
	var by any = index
	if n, isConst := ssaform.IntOf(index); isConst {
		by = n
	}
	for _, a := range v {
		if a.kind == pointer && want == itsAddress {
			ct.values.set(result, atom{kind: pointer, cell: a.cell.elements()})
			continue
		}
		for _, element := range ct.elements(value{a}, by) {
			element.addressed = want == itsAddress && element.kind == part
			ct.values.set(result, element)
		}
	}
}

func (ct *containers) slice(i *ssa.Slice) {
	v := ct.values.get(i.X)
	for _, bound := range []ssa.Value{i.Low, i.High, i.Max} {
		if bound == nil {
			continue
		}
		length := leastLength(bound)
		if length > 0 {
			length-- // unlike an index, a bound may be the length itself
		}
		ct.uses.needLength(v, length)
		ct.uses.useEach(ct.values.get(bound), Parse)
	}
	if ssaform.IsString(i.Type()) {
		v = slices.Concat(v.as(derived), v.markers())
	}
	ct.values.set(i, v...)
}

// knownKeys returns the strings that a key may be, and whether those are all.
func knownKeys(keys value) (known []string, complete bool) {
	for _, key := range keys {
		if key.kind == text && !urltext.HasHole(key.text) {
			known = append(known, key.text)
		}
	}
	return known, len(known) > 0 && len(known) == len(keys)-len(keys.of(request))
}

// lookUp interprets m[key].
func (ct *containers) lookUp(i *ssa.Lookup) {
	keys := ct.values.get(i.Index)
	maps := ct.values.get(i.X)
	ct.uses.useEach(keys, Whole)
	known, complete := knownKeys(keys)
	mapType, isMap := i.X.Type().Underlying().(*types.Map)
	var found value
	for _, a := range maps {
		switch {
		case !isMap:
			ct.uses.needLength(value{a}, leastLength(i.Index))
		case a.kind == part:
			ct.values.join(&found, ct.parts.entries(a, known, complete, i.Index, mapType.Elem())...)
		case a.kind == zeroIf:
			a.typ = mapType.Elem()
			ct.values.join(&found, a)
		case a.kind == pointer && complete:
			ct.values.join(&found, a.cell.elements().load()...)
			for _, key := range known {
				ct.values.join(&found, a.cell.entry(key).load()...)
			}
		default:
			ct.values.join(&found, ct.elements(value{a}, nil)...)
		}
	}
	if ssaform.IsPointer(i.Type()) && !i.CommaOk {
		found = slices.Concat(found, missingEntries(keys, i.Type()))
	}
	ct.values.result(i, i.CommaOk, found)
}

// missingEntries returns the nil that a table of pointers may give for a key from a response.
func missingEntries(keys value, t types.Type) (missing value) {
	for _, key := range keys.of(part, zeroIf, derived) {
		missing = append(missing, atom{
			kind: zeroIf, when: key.exposure(), uncertain: true,
			place: key.place, typ: t, guards: key.guards, instance: key.instance,
		})
	}
	return missing
}

// update interprets m[key] = v.
func (ct *containers) update(i *ssa.MapUpdate) {
	containers := ct.values.get(i.Map)
	keys := ct.values.merging(i.Key, ct.here)
	v := ct.values.merging(i.Value, ct.here)
	ct.uses.needNonNil(containers, MapWrite)
	ct.uses.useEach(keys, Whole)
	known, complete := knownKeys(keys)
	for _, a := range containers.of(pointer) {
		ct.values.write(a.cell.mapKeys(), keys)
		if !complete || len(known) > 1 {
			ct.values.write(a.cell.elements(), v)
		} else {
			ct.values.write(a.cell.entry(known[0]), slices.Concat(v, ct.skipped.updateSkippedWhen(i)))
		}
	}
	if !containers.has(pointer) {
		ct.uses.output(slices.Concat(keys, v))
	}
	if complete && len(known) == 1 && !ssaform.IsZero(i.Value) {
		ct.overwrite(containers, i.Key, known, v)
	}
}

// overwrite notes that what the code puts into a response, as in answer["id"] = id, takes the place of what the
// API sent. It does not if that may be nil itself.
func (ct *containers) overwrite(maps value, key ssa.Value, known []string, v value) {
	if slices.ContainsFunc(v, func(a atom) bool { return a.tracked() && !a.isPlain() }) {
		return
	}
	for _, a := range maps.of(part) {
		if entries, isMap := a.typ.Underlying().(*types.Map); isMap {
			ct.memory.replace(ct.parts.entries(a, known, true, key, entries.Elem()))
		}
	}
}

// put stores v among the elements of a slice or channel, and reports whether it is one that is followed.
func (ct *containers) put(containers, v value) bool {
	for _, a := range containers.of(pointer) {
		ct.values.write(a.cell.elements(), v)
	}
	return containers.has(pointer)
}

func (ct *containers) send(channel, v ssa.Value) {
	if !ct.put(ct.values.get(channel), ct.values.get(v)) {
		ct.uses.escape(ct.values.get(v))
	}
}

// next interprets one turn of a loop over a map or a string.
func (ct *containers) next(i *ssa.Next) {
	containers := ct.values.get(i.Iter)
	ct.uses.useEach(containers, Read)
	var keys value
	for _, a := range containers {
		if a.kind == pointer {
			ct.values.join(&keys, a.cell.mapKeys().load()...)
		} else if a.kind != zeroIf {
			ct.values.join(&keys, atom{kind: unknown})
		}
	}
	values := ct.elements(containers, i)
	for _, a := range values.of(part) {
		// Code that looks at each key may treat each value in its own way.
		a.place.Guessed = a.place.Guessed || containers.has(part) && testsKey(i)
	}
	ct.values.tuples[i] = []value{nil, keys, values}
}

// testsKey reports whether a loop over a map compares its key, looks it up or passes it on.
func testsKey(loop *ssa.Next) bool {
	return slices.ContainsFunc(*loop.Referrers(), func(use ssa.Instruction) bool {
		key, ok := use.(*ssa.Extract)
		if !ok || key.Index != 1 {
			return false
		}
		return ssaform.HasUse[*ssa.BinOp](key) || ssaform.HasUse[*ssa.Lookup](key) || ssaform.HasUse[*ssa.Call](key)
	})
}

func (ct *containers) builtin(site ssa.CallInstruction, name string, args []value) {
	result := site.Value()
	switch {
	case name == "append" && result != nil:
		ct.appendTo(result, args[0], args[1])
	case name == "copy":
		if elements := ct.elements(args[1], site); !ct.put(args[0], elements) {
			ct.uses.output(elements)
		}
	case name == "ssa:wrapnilchk":
		ct.uses.needNonNil(args[0], Deref)
		ct.values.set(result, args[0]...)
	case (name == "min" || name == "max") && result != nil:
		ct.values.set(result, slices.Concat(args...).as(derived)...)
	default:
		ct.uses.useEach(slices.Concat(args...), Read)
	}
}

// appendTo interprets append. Inside a loop over a part, the result is empty whenever that part is.
func (ct *containers) appendTo(result *ssa.Call, list, more value) {
	grown := ct.values.allocate(result, nil)
	ct.values.write(grown.cell.elements(), slices.Concat(ct.elements(list, result), ct.elements(more, result)))
	for _, argument := range result.Call.Args {
		ct.values.write(grown.cell.elements(), ct.values.merging(argument, ct.here).of(unknown))
	}
	ct.values.set(result, grown)
	ct.values.set(result, more.of(part, sameLength).as(sameLength)...)
	for _, fact := range ct.here.facts {
		if fact.kind == looping {
			ct.values.set(result, atom{kind: sameLength, place: fact.place, instance: fact.instance, guards: fact.before})
		}
	}
}
