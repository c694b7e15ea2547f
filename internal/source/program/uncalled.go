package program

import (
	"bytes"
	"context"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/drift/drift/internal/source/model"
)

// Operation is a call as a generated SDK names it.
type Operation struct{ Service, Name string }

// Uncalled returns the operations that the provider is shown never to call. Their SDK has the name in
// each method, paginator and input type, so code that never spells it never calls it. That shows nothing
// where the provider does not import the service's SDK, since a client of its own may name calls in any way.
func (w *Workspace) Uncalled(ctx context.Context, operations []Operation) map[Operation]bool {
	imported := map[string]bool{}
	for _, s := range w.sources {
		if len(s.Errors) > 0 {
			return nil
		}
		if s.hasOperations() && s.distance <= 1 {
			imported[path.Base(s.PkgPath)] = true
		}
	}
	operations = slices.DeleteFunc(slices.Clone(operations), func(o Operation) bool { return !imported[o.Service] })
	if len(operations) == 0 {
		return nil
	}
	spelled, whole := w.wordsOfCallers(ctx)
	uncalled := map[Operation]bool{}
	for _, operation := range operations {
		uncalled[operation] = whole && !strings.Contains(spelled, operation.Name)
	}
	return uncalled
}

func (s *source) hasOperations() bool { return model.HasOperations(s.PkgPath) }

// UncalledRoutes reports which calls the provider is shown never to make: its SDK spells the whole route,
// its own code no part of it that has the call's word, and it names no function of the SDK that leads there.
// It assumes that a provider with such an SDK does not put the same route together from variables.
func (w *Workspace) UncalledRoutes(ctx context.Context, calls []Call) []bool {
	uncalled := make([]bool, len(calls))
	if len(calls) == 0 || slices.ContainsFunc(w.sources, func(s *source) bool { return len(s.Errors) > 0 }) {
		return uncalled
	}
	own := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool { return s.role != Provider })
	spelled, whole := wordsIn(ctx, own, func(s *source) []string { return s.GoFiles })
	underTags, wholeUnderTags := wordsIn(ctx, own, func(s *source) []string { return s.IgnoredFiles })
	for i, seeds := range w.seeds(ctx, calls) {
		call := calls[i]
		focus := &Focus{names: strings.FieldsFunc(calls[i].Word, separatesWords)}
		ofTheRoute := len(focus.names)
		seeds = slices.DeleteFunc(seeds, func(d *declaration) bool {
			return d.file.source.role != Provider && call.bestMatch(d.text()) < call.Whole
		})
		w.climb(ctx, focus, seeds, call.Word)
		uncalled[i] = whole && wholeUnderTags && ctx.Err() == nil && len(seeds) > 0 && len(focus.makers)+len(focus.doubtful) == 0 &&
			!slices.ContainsFunc(seeds, func(d *declaration) bool { return d.file.source.role != Library }) &&
			!slices.ContainsFunc(focus.names, func(name string) bool { return underTags[name] }) &&
			!slices.ContainsFunc(focus.names[ofTheRoute:], func(name string) bool { return token.IsExported(name) && spelled[name] })
	}
	return uncalled
}

func separatesWords(r rune) bool { return r > unicode.MaxASCII || !isWordByte(byte(r)) }

// wordsOfCallers joins the distinct words of all that could make a call for the provider: its own code, other
// libraries, and the SDK's helpers. whole is false if some of that was not read.
func (w *Workspace) wordsOfCallers(ctx context.Context) (joined string, whole bool) {
	callers := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool {
		return s.hasOperations() || s.role == Plumbing && !slices.ContainsFunc(slices.Collect(maps.Values(s.imports)), (*source).hasOperations)
	})
	words, whole := wordsIn(ctx, callers, func(s *source) []string { return slices.Concat(s.GoFiles, s.IgnoredFiles) })
	return strings.Join(slices.Collect(maps.Keys(words)), " "), whole
}

func wordsIn(ctx context.Context, sources []*source, files func(*source) []string) (map[string]bool, bool) {
	var mutex sync.Mutex
	words := map[string]bool{}
	whole := true
	inParallel(ctx, sources, func(s *source) {
		for _, name := range files(s) {
			text, err := os.ReadFile(name)
			mutex.Lock()
			whole = whole && err == nil
			for word := range bytes.FieldsFuncSeq(text, separatesWords) {
				if !words[string(word)] {
					words[string(word)] = true
				}
			}
			mutex.Unlock()
		}
	})
	return words, whole && ctx.Err() == nil
}
