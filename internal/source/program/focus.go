package program

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/drift/drift/internal/source/model"
)

// Call describes a request, for finding the code that makes it without loading any.
type Call struct {
	// Word is in the string that names the request: its operation, or the last fixed segment of its route.
	Word string
	// Match says how much of the request a string that holds Word spells, and is 0 if it is not the request's.
	Match func(literal string) int
	// Whole is what Match gives for a string that spells all of it.
	Whole int
	// Segments are those of its route, one of which may be the name of its SDK's package.
	Segments []string
	// Operation means that Word is one.
	Operation bool
}

// Focus is the provider's code that can get the response of a call.
type Focus struct {
	// Operations are the call's names in an SDK whose operations are modelled.
	Operations []string
	// callers make the call, or call what does.
	callers []*declaration
	// doubtful ones use a method with the name of a caller, which may be another type's.
	doubtful []*declaration
	// names are those of the callers, in the provider and in its SDKs.
	names []string
}

// Locate finds the declarations that name each call, and goes up from them to all that mention those.
func (w *Workspace) Locate(ctx context.Context, calls []Call) (focuses []*Focus) {
	for i, spellers := range w.spellers(ctx, calls) {
		focuses = append(focuses, w.focusOf(ctx, calls[i], spellers))
	}
	return focuses
}

// focusOf starts from the declarations that spell a call. Those that spell most of it go first.
func (w *Workspace) focusOf(ctx context.Context, call Call, spellers []*declaration) *Focus {
	focus := &Focus{}
	if call.Operation {
		focus.Operations = []string{call.Word}
	}
	byMatch := map[int][]*declaration{}
	for _, d := range spellers {
		if !d.file.source.hasOperations() {
			match := call.matchOf(d)
			byMatch[match] = append(byMatch[match], d)
		} else if operation := d.operation(); operation != "" {
			focus.Operations = append(focus.Operations, operation)
		}
	}
	anywhere := func([]byte, int) bool { return true }
	for _, operation := range focus.Operations {
		w.addCallers(ctx, focus, mentions(w.own, operation, anywhere), call.Word)
	}
	for _, match := range slices.Backward(slices.Sorted(maps.Keys(byMatch))) {
		weaker := &Focus{}
		w.addCallers(ctx, weaker, byMatch[match], call.Word)
		focus.joinWeaker(weaker)
	}
	return focus
}

// matchOf counts a match double in a package that is named in the route, as package instance is in /instance/v1.
func (c Call) matchOf(d *declaration) int {
	match := c.bestMatch(d.text())
	if slices.Contains(c.Segments, d.file.source.Name) {
		return 2 * match
	}
	return match
}

// operation returns the modelled operation whose route a declaration holds, or is empty.
func (d *declaration) operation() string {
	return model.OperationDeclaredBy(d.receiver) + model.OperationDeclaredBy(d.names[0])
}

// joinWeaker adds the callers that a weaker match has found. If there are better ones and these are many,
// they are only doubts.
func (f *Focus) joinWeaker(weaker *Focus) {
	size := 0
	for _, d := range weaker.callers {
		size += d.size()
	}
	if len(f.callers) > 0 && size > keyBudget {
		weaker.doubtful = append(weaker.doubtful, weaker.callers...)
		weaker.callers = nil
	}
	f.Join(weaker)
}

// spellers returns, for each call, the declarations with a string that names it.
// It searches the provider and the modules that it imports itself.
func (w *Workspace) spellers(ctx context.Context, calls []Call) [][]*declaration {
	hasRoutes := slices.ContainsFunc(calls, func(c Call) bool { return !c.Operation })
	searched := w.sourcesWhere(func(s *source) bool {
		return s.distance <= 1 && (s.role != Plumbing || hasRoutes && s.hasOperations())
	})
	// Only the packages in which something is found stay in memory.
	var found sync.Map
	inParallel(ctx, searched, func(s *source) {
		if s.role == Provider || s.spellsAny(calls) {
			found.Store(s, s.files())
		}
	})
	spellers := make([][]*declaration, len(calls))
	for _, s := range searched {
		if _, spells := found.Load(s); !spells || ctx.Err() != nil {
			continue
		}
		for i, call := range calls {
			matches := func(text []byte, at int) bool { return call.matchAt(text, at) > 0 }
			spellers[i] = append(spellers[i], mentions(s.files(), call.Word, matches)...)
		}
	}
	return spellers
}

func (s *source) spellsAny(calls []Call) bool {
	return slices.ContainsFunc(s.GoFiles, func(name string) bool {
		text, _ := os.ReadFile(name) // what cannot be read names nothing
		return slices.ContainsFunc(calls, func(call Call) bool { return call.bestMatch(text) > 0 })
	})
}

func (c Call) bestMatch(text []byte) (best int) {
	for at := range occurrences(text, c.Word) {
		best = max(best, c.matchAt(text, at))
	}
	return best
}

// matchAt looks at the string literal around an occurrence of the word, which has no space in it.
func (c Call) matchAt(text []byte, at int) int {
	const bounds = "\"` \t\n"
	start := bytes.LastIndexAny(text[:at], bounds)
	end := at + bytes.IndexAny(text[at:], bounds)
	if start < 0 || end <= at || text[start] != text[end] || text[start] != '"' && text[start] != '`' {
		return 0
	}
	return c.Match(string(text[start+1 : end]))
}

// Join adds what another name of the same call has found.
func (f *Focus) Join(other *Focus) {
	f.Operations = append(f.Operations, other.Operations...)
	f.names = append(f.names, other.names...)
	f.callers = append(f.callers, other.callers...)
	f.doubtful = append(f.doubtful, other.doubtful...)
}

// Names reports whether a function of that name is among those that make the call.
func (f *Focus) Names(function string) bool { return slices.Contains(f.names, function) }
