package ssaform_test

import (
	"slices"
	"testing"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/source/ssaform"
	"github.com/drift/drift/internal/support/moduletest"
)

const functions = `package p

func straight(err error) error { return err }
func tested(err error) error { if err != nil { return err }; panic(0) }
func negated(err error) error { if err == nil { panic(0) }; return err }
func opposite(err error) error { if err == nil { return err }; panic(0) }
func captured(e error) (err error) { defer func() { _ = err }(); if e != nil { return e }; panic(0) }
func looping(err error) error { for range 3 { println() }; return err }
`

func TestTheFormOfFunctions(t *testing.T) {
	pkg := programtest.Load(t, moduletest.Files{"p.go": functions}).Functions[0].Pkg
	type form struct{ hasLoop, returnsFailure bool }
	for name, want := range map[string]form{
		"straight": {},
		"tested":   {returnsFailure: true},
		"negated":  {returnsFailure: true},
		"opposite": {},
		"captured": {returnsFailure: true},
		"looping":  {hasLoop: true},
	} {
		blocks := ssaform.ReversePostorder(pkg.Func(name))
		got := form{hasLoop: ssaform.HasLoop(blocks)}
		for i, block := range blocks {
			if block.Idom() != nil && !slices.Contains(blocks[:i], block.Idom()) {
				t.Errorf("%s: block %d comes before the one that dominates it", name, block.Index)
			}
			if exit, returns := ssaform.Terminator(block).(*ssa.Return); returns {
				got.returnsFailure = ssaform.IsTestedNonNil(ssaform.LastStored(exit.Results[0]), block)
			}
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
