package source

import (
	"cmp"
	"context"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/source/bind"
	"github.com/drift/drift/internal/source/flow"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/collect"
)

// Call is one request whose response the provider decodes and uses.
type Call struct {
	Name string
	// File and Line are those of the provider's own function that is nearest to it.
	File string
	Line int
	// Readers are the resources and data sources whose reads make it.
	Readers finding.Readers
	// Covered names the probes that have its answer, and Doubtful those that have one which only looks like it.
	Covered, Doubtful []string
	// Empty names those that have its answer only as an empty list.
	Empty []string
}

// Inventory is what a provider's code declares and asks.
type Inventory struct {
	Types finding.Readers
	Calls []Call
	// Unfinished counts the entry points that the analysis gave up on.
	Unfinished int
}

// Inventory ties every call to the sets, which are by probe. After an error it has those found so far.
func (s Source) Inventory(ctx context.Context, sets map[string]*schema.Set) (Inventory, error) {
	var whole Inventory
	byName := map[string]Call{}
	err := within(ctx, s, func(ctx context.Context, w *program.Workspace, give func(Inventory)) error {
		give(Inventory{Types: finding.Readers(w.Types()).Sorted()})
		return s.analyseAll(ctx, w, func(a *analysis) { give(Inventory{Calls: a.calls(ctx, sets), Unfinished: len(a.flow.Unfinished)}) })
	}, func(part Inventory) {
		whole.Types = append(whole.Types, part.Types...)
		whole.Unfinished = whole.Unfinished + part.Unfinished
		for _, call := range part.Calls {
			byName[call.Name] = call.join(byName[call.Name])
		}
	})
	whole.Calls = slices.SortedFunc(maps.Values(byName), func(a, b Call) int { return strings.Compare(a.Name, b.Name) })
	return whole, err
}

// join takes the same request from another place in the code.
func (c Call) join(other Call) Call {
	both := func(a, b []string) []string { return collect.SortedUnion(a, b) }
	if other.File != "" && cmp.Or(strings.Compare(other.File, c.File), other.Line-c.Line) < 0 {
		c.File = other.File
		c.Line = other.Line
	}
	c.Readers = slices.Concat(c.Readers, other.Readers).Sorted()
	c.Covered = both(c.Covered, other.Covered)
	c.Doubtful = both(c.Doubtful, other.Doubtful)
	c.Empty = both(c.Empty, other.Empty)
	return c
}

func (a *analysis) calls(ctx context.Context, sets map[string]*schema.Set) (calls []Call) {
	byOrigin := map[*flow.Origin]*Call{}
	for _, r := range a.binder.Responses {
		if call := a.readCall(r); call != nil {
			byOrigin[r.Origin] = call
		}
	}
	for probe, set := range sets {
		for _, c := range set.Sorted() {
			if c.Root != nil && !c.ID.Failed() && ctx.Err() == nil {
				a.cover(byOrigin, probe, set, c)
			}
		}
	}
	for _, call := range byOrigin {
		calls = append(calls, *call)
	}
	return calls
}

// cover notes one contract on the calls that it answers, or may. A spec's is tried under each of its base paths.
func (a *analysis) cover(calls map[*flow.Origin]*Call, probe string, set *schema.Set, c *schema.Contract) {
	root := set.Resolve(c.Root)
	isEmpty := !set.Kind.Declared() && infer.IsEmptyList(c)
	answered := func(call *Call) {
		if isEmpty {
			call.Empty = append(call.Empty, probe)
		} else {
			call.Covered = append(call.Covered, probe)
		}
	}
	for _, base := range append(slices.Concat(strings.Fields(c.Bases), set.BasePaths), "") {
		id := c.ID
		id.Route = strings.TrimSuffix(base, "/") + id.Route
		for _, t := range a.binder.Tie(bind.Subject{ID: id, Root: root, XML: c.XML}) {
			switch call := calls[t.Origin]; {
			case call == nil:
			case t.ByRequest():
				answered(call)
			case t.Strength >= bind.Likely && !t.Generic: // every answer looks like its envelope
				call.Doubtful = append(call.Doubtful, probe)
			}
		}
	}
	// A run has shown whose read asked for it.
	for _, label := range c.Resources {
		reader := schema.ReaderOf(label)
		for _, r := range a.binder.Responses {
			if call := calls[r.Origin]; call != nil && slices.Contains(call.Readers, reader) && r.Allows(c.ID.Call) {
				answered(call)
			}
		}
	}
}

// writingWords are what the plugin SDKs call the operations that write.
var writingWords = naming.NewWordList(`create update delete`)

// isFailure reports whether a response is the body of an error, which belongs to whichever call failed.
func isFailure(r *bind.Response) bool {
	if types.NewMethodSet(types.NewPointer(wire.Deref(r.Root.Type))).Lookup(nil, "Error") != nil {
		return true
	}
	return r.Request() == "" && !r.IsOperation && slices.ContainsFunc(r.Callers(), func(fn *ssa.Function) bool { return slices.Contains(naming.Words(fn.Name()), "error") })
}

func isRead(fn *ssa.Function) bool { return slices.Contains(naming.Words(fn.Name()), "read") }

// answerOf stands in for a request whose URL is not known.
func answerOf(r *bind.Response) string {
	if named, ok := wire.Deref(r.Root.Type).(*types.Named); ok && !r.Generic {
		return "a request for " + bind.TypeName(named)
	}
	return "a request"
}

// readCall describes a response, unless it is an error, nothing uses it, or only writes were seen to ask for it.
func (a *analysis) readCall(r *bind.Response) *Call {
	used := false
	r.Root.Walk(func(place *flow.Place) { used = used || len(place.Uses) > 0 })
	callers := r.Callers()
	own := slices.IndexFunc(callers, func(fn *ssa.Function) bool { return a.program.IsOwn(fn) && fn.Pos().IsValid() })
	if !used || own < 0 || isFailure(r) {
		return nil
	}
	call := &Call{Name: r.Request()}
	written := false
	for i, fn := range callers {
		isOutermost := i == len(callers)-1
		if owners := a.program.Owners(fn); isRead(fn) {
			call.Readers = append(call.Readers, owners...)
		} else {
			written = written || len(owners) > 0 || isOutermost && writingWords.In(fn.Name())
		}
	}
	if written && call.Readers == nil && !slices.ContainsFunc(callers, isRead) {
		return nil
	}
	call.File, call.Line, _ = a.program.Position(callers[own].Pos())
	if call.Name == "" && r.IsOperation {
		call.Name = answerOf(r)
	}
	// Where one type wraps every answer, the part of a URL that is known may be that of many calls.
	if call.Name == "" || r.Generic && strings.HasSuffix(call.Name, "{}") && strings.Count(strings.Trim(call.Name, "/"), "/") < 3 {
		call.Name = cmp.Or(call.Name, answerOf(r)) + " in " + program.PackageOf(callers[own]).Name() + "." + functionName(callers[own])
	}
	return call
}
