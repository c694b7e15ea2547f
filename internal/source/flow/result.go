// Package flow follows decoded responses through a provider, and records each
// use of each part with the guards that hold there.
//
// It interprets the SSA of every function that can fetch, going into a call
// whenever something tracked goes in or can come out. Values are sets of
// atoms; the heap is one cell for each allocation in each calling context.
package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
)

// Origin is one place where a response is decoded, in one calling context.
type Origin struct {
	Root *Place
	Pos  token.Pos
	// Abilities are those of the code that does the decoding.
	Abilities program.Ability
	// Assumed means that the decoding was inferred from a call's form, not seen.
	Assumed bool
	// Host names the call, if this is no response but what the host sent the provider.
	Host string

	frame     *frame
	operation string
}

// Hole stands in a text for the parts that are only known at run time.
const Hole = "\x00"

// Texts returns the strings that the code around the decoding hands on, among
// them its method and URL. isRoute says when to stop looking further up.
func (o *Origin) Texts(isRoute func(string) bool) []string {
	texts := []string{o.operation}
	o.frame.climb(map[*frame]bool{}, func(f *frame) bool {
		found := false
		for text := range f.texts {
			texts, found = append(texts, text), found || isRoute(text)
		}
		return !found
	})
	return texts
}

// Place is a part of a response that the code reaches.
type Place struct {
	Origin *Origin
	Parent *Place
	// Path leads to it from the top of the decoded value.
	Path schema.Path
	Type types.Type
	// Field is the struct field that holds it, if one does; only those ignore letter case.
	Field *types.Var
	// Guessed marks a map value under a key that is not known.
	Guessed  bool
	Children []*Place
	Uses     []Use

	depth    int
	id       int
	children map[childKey]*Place
}

// childKey keeps apart the elements that different expressions index, since a
// guard on one says nothing of another.
type childKey struct {
	step  schema.Step
	field *types.Var
	index any
}

// UseKind is what the code does with a value.
type UseKind uint8

// The kinds of use. Those from Deref on can panic.
const (
	// Read is any safe use.
	Read UseKind = iota
	// Whole is a safe use of a value with all that is in it.
	Whole
	// Parsed is a string given to a parser.
	Parsed
	// Lost is a value that went where the analysis cannot follow.
	Lost
	Deref
	MapWrite
	Assert
	Index
	// SplitIndex indexes the bytes of a string, or the parts that it was split into.
	SplitIndex
)

// Use is one use of a place, at a line of the provider.
type Use struct {
	Kind UseKind
	Pos  token.Pos
	Func *ssa.Function
	// Floor is the length of the longest path on the way here that is known not
	// to be nil, or -1. Only a null or absence below that can reach the use.
	Floor int
	// Present means that the key is known to be there, though it may be null.
	Present bool
	// OnEmpty marks a dereference of what is nil when an array is empty.
	OnEmpty bool
	// Length is how many elements an Index needs.
	Length int64
	// Asserted is the type of an Assert.
	Asserted types.Type

	place *Place
	frame *frame
}

// Callers returns the functions through which the use is reached, itself included.
func (u Use) Callers() []*ssa.Function {
	var functions []*ssa.Function
	u.frame.climb(map[*frame]bool{}, func(f *frame) bool {
		functions = append(functions, f.fn)
		return true
	})
	return functions
}

// Walk visits p and every place below it.
func (p *Place) Walk(visit func(*Place)) {
	visit(p)
	for _, child := range p.Children {
		child.Walk(visit)
	}
}

func (p *Place) within(ancestor *Place) bool {
	for p != nil && p.depth > ancestor.depth {
		p = p.Parent
	}
	return p == ancestor
}

// Result is all that the analysis found.
type Result struct {
	Origins []*Origin
	// Incomplete means that it ran out of steps, so that no value is known to be safe.
	Incomplete bool
}
