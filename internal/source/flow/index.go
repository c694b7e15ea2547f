package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/wire"
)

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
