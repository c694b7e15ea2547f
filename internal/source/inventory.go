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

// Inventory lists the provider's calls, each with the probes whose sets have its answer.
// After an error it has those found so far.
func (s Source) Inventory(ctx context.Context, sets map[string]*schema.Set) (Inventory, error) {
	var whole Inventory
	byName := map[string]Call{}
	work := func(ctx context.Context, w *program.Workspace, give func(Inventory)) error {
		give(Inventory{Types: schema.SortedIDs(w.Types())})
		return s.analyseAll(ctx, w, func(a *analysis) {
			give(Inventory{Calls: a.calls(ctx, sets), Unfinished: len(a.flow.Unfinished)})
		})
	}
	err := within(ctx, s, work, func(part Inventory) {
		whole.Types = append(whole.Types, part.Types...)
		whole.Unfinished += part.Unfinished
		for _, call := range part.Calls {
			byName[call.Name] = call.join(byName[call.Name])
		}
	})
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		whole.Calls = append(whole.Calls, byName[name])
	}
	return whole, err
}

// join takes the same request from another place in the code.
func (c Call) join(other Call) Call {
	if other.File != "" && cmp.Or(strings.Compare(other.File, c.File), other.Line-c.Line) < 0 {
		c.File = other.File
		c.Line = other.Line
	}
	c.Readers = slices.Concat(c.Readers, other.Readers).Sorted()
	c.Covered = collect.SortedUnion(c.Covered, other.Covered)
	c.Doubtful = collect.SortedUnion(c.Doubtful, other.Doubtful)
	c.Empty = collect.SortedUnion(c.Empty, other.Empty)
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

// cover notes one contract on the calls that it answers, or may.
func (a *analysis) cover(calls map[*flow.Origin]*Call, probe string, set *schema.Set, c *schema.Contract) {
	answered := a.askedByReaders(calls, c)
	for _, b := range a.bindUnderEachBase(set, c) {
		switch call := calls[b.Origin]; {
		case call == nil:
		case b.ByRequest():
			answered = append(answered, call)
		case b.Strength >= bind.Likely && !b.Generic: // every answer looks like a generic envelope
			call.Doubtful = append(call.Doubtful, probe)
		}
	}
	isEmpty := !set.Kind.Declared() && infer.IsEmptyList(c)
	for _, call := range answered {
		if isEmpty {
			call.Empty = append(call.Empty, probe)
		} else {
			call.Covered = append(call.Covered, probe)
		}
	}
}

// bindUnderEachBase tries a spec's contract under each of its base paths, since the code may spell those too.
func (a *analysis) bindUnderEachBase(set *schema.Set, c *schema.Contract) (bindings []bind.Binding) {
	subject := bind.Subject{ID: c.ID, Root: set.Resolve(c.Root), XML: c.XML}
	for _, base := range append(slices.Concat(strings.Fields(c.Bases), set.BasePaths), "") {
		subject.ID.Route = strings.TrimSuffix(base, "/") + c.ID.Route
		bindings = append(bindings, a.binder.Bind(subject)...)
	}
	return bindings
}

// askedByReaders returns the calls that fit a contract, of the reads that a run has shown to ask for it.
func (a *analysis) askedByReaders(calls map[*flow.Origin]*Call, c *schema.Contract) (asked []*Call) {
	for _, label := range c.Resources {
		reader := schema.ReaderOf(label)
		for _, r := range a.binder.Responses {
			if call := calls[r.Origin]; call != nil && slices.Contains(call.Readers, reader) && r.Allows(c.ID.Call) {
				asked = append(asked, call)
			}
		}
	}
	return asked
}

// writingWords are what the plugin SDKs call the operations that write.
var writingWords = naming.NewWordList(`create update delete`)

// isFailure reports whether a response is the body of an error, which belongs to whichever call failed.
func isFailure(r *bind.Response) bool {
	if types.NewMethodSet(types.NewPointer(wire.Deref(r.Root.Type))).Lookup(nil, "Error") != nil {
		return true
	}
	_, hasRequest := r.Request()
	handlesErrors := func(fn *ssa.Function) bool { return slices.Contains(naming.Words(fn.Name()), "error") }
	return !hasRequest && !r.IsOperation && slices.ContainsFunc(r.Callers(), handlesErrors)
}

func isRead(fn *ssa.Function) bool { return slices.Contains(naming.Words(fn.Name()), "read") }

// answerOf stands in for a request whose URL is not known.
func answerOf(r *bind.Response) string {
	if named, ok := wire.Deref(r.Root.Type).(*types.Named); ok && !r.Generic {
		return "a request for " + bind.TypeName(named)
	}
	return "a request"
}

// readCall describes a response. It is nil for an error, for one that nothing uses, and for one
// that only writes were seen to ask for.
func (a *analysis) readCall(r *bind.Response) *Call {
	callers := r.Callers()
	own := slices.IndexFunc(callers, func(fn *ssa.Function) bool { return a.program.IsOwn(fn) && fn.Pos().IsValid() })
	if own < 0 || len(r.Root.AllUses()) == 0 || isFailure(r) || a.onlyWrites(callers) {
		return nil
	}
	call := &Call{Name: callName(r, callers[own])}
	call.File, call.Line, _ = a.program.Position(callers[own].Pos())
	for _, fn := range callers {
		if isRead(fn) {
			call.Readers = append(call.Readers, a.program.Owners(fn)...)
		}
	}
	return call
}

// onlyWrites reports whether no read is among the callers of a response, and some other operation is.
func (a *analysis) onlyWrites(callers []*ssa.Function) bool {
	isOperation := func(fn *ssa.Function) bool { return len(a.program.Owners(fn)) > 0 }
	writes := slices.ContainsFunc(callers, isOperation) || writingWords.In(callers[len(callers)-1].Name())
	return writes && !slices.ContainsFunc(callers, isRead)
}

// callName spells a request. Where that does not tell it from others, the provider's function is added.
func callName(r *bind.Response, caller *ssa.Function) string {
	where := " in " + program.PackageOf(caller).Name() + "." + functionName(caller)
	switch request, known := r.Request(); {
	case known && r.Generic && request.IsOpenEnded():
		return request.String() + where
	case known:
		return request.String()
	case r.IsOperation:
		return answerOf(r)
	}
	return answerOf(r) + where
}
