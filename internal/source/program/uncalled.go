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
)

// Operation is a call as a generated SDK names it.
type Operation struct{ Service, Name string }

// Uncalled returns the operations that the provider is shown never to call. Their SDK has the name in
// each method, paginator and input type, so code that never spells it never calls it. That shows nothing
// where the provider does not import the service's SDK, since a client of its own may name calls in any way.
func (w *Workspace) Uncalled(ctx context.Context, operations []Operation) map[Operation]bool {
	imported := map[string]bool{}
	for _, s := range w.sources {
		if s.hasOperations() && s.distance <= 1 {
			imported[path.Base(s.PkgPath)] = true
		}
	}
	operations = slices.DeleteFunc(slices.Clone(operations), func(o Operation) bool { return !imported[o.Service] })
	if len(operations) == 0 || w.hasErrors() {
		return nil
	}
	words, whole := wordsIn(ctx, w.sourcesWhere((*source).mayCallOperations), (*source).allFiles)
	if !whole {
		return nil
	}
	// A name also counts inside a word, as GetVm is in NewGetVmPaginator.
	spelled := strings.Join(slices.Collect(maps.Keys(words)), " ")
	uncalled := map[Operation]bool{}
	for _, operation := range operations {
		uncalled[operation] = !strings.Contains(spelled, operation.Name)
	}
	return uncalled
}

// hasErrors reports whether the go command could not list some package, which may then call anything.
func (w *Workspace) hasErrors() bool {
	return slices.ContainsFunc(w.sources, func(s *source) bool { return len(s.Errors) > 0 })
}

// mayCallOperations is true of the provider's own code, of other libraries, and of the SDK's helpers.
func (s *source) mayCallOperations() bool {
	if s.hasOperations() {
		return false
	}
	return s.role != Plumbing || slices.ContainsFunc(slices.Collect(maps.Values(s.imports)), (*source).hasOperations)
}

// UncalledRoutes reports which calls the provider is shown never to make: its SDK spells the whole route,
// its own code no part of it that has the call's word, and it names no function of the SDK that leads there.
// It assumes that a provider with such an SDK does not put the same route together from variables.
func (w *Workspace) UncalledRoutes(ctx context.Context, calls []Call) []bool {
	uncalled := make([]bool, len(calls))
	if len(calls) == 0 || w.hasErrors() {
		return uncalled
	}
	own := w.sourcesWhere(func(s *source) bool { return s.role == Provider })
	spelled, whole := wordsIn(ctx, own, func(s *source) []string { return s.GoFiles })
	underTags, wholeUnderTags := wordsIn(ctx, own, func(s *source) []string { return s.IgnoredFiles })
	if !whole || !wholeUnderTags {
		return uncalled
	}
	isSpelled := func(name string) bool { return token.IsExported(name) && spelled[name] }
	isUnderTags := func(word string) bool { return underTags[word] }
	for i, spellers := range w.spellers(ctx, calls) {
		functions, onlySDK := w.sdkFunctions(ctx, calls[i], spellers)
		words := slices.Concat(functions, strings.FieldsFunc(calls[i].Word, separatesWords))
		uncalled[i] = onlySDK && !slices.ContainsFunc(functions, isSpelled) && !slices.ContainsFunc(words, isUnderTags)
	}
	return uncalled
}

// sdkFunctions names the functions that lead to a call. onlySDK means that a library
// spells its whole route, and that none of the provider's code was seen to lead there.
func (w *Workspace) sdkFunctions(
	ctx context.Context, call Call, spellers []*declaration,
) (names []string, onlySDK bool) {
	spellers = slices.DeleteFunc(spellers, func(d *declaration) bool {
		return d.file.source.role != Provider && call.bestMatch(d.text()) < call.Whole
	})
	isOutsideLibraries := func(d *declaration) bool { return d.file.source.role != Library }
	if len(spellers) == 0 || slices.ContainsFunc(spellers, isOutsideLibraries) {
		return nil, false
	}
	focus := &Focus{}
	w.addCallers(ctx, focus, spellers, call.Word)
	return focus.names, len(focus.callers)+len(focus.doubtful) == 0 && ctx.Err() == nil
}

// wordsIn returns the words of some files of each package. whole is false if one was not read.
func wordsIn(ctx context.Context, sources []*source, files func(*source) []string) (words map[string]bool, whole bool) {
	var mutex sync.Mutex
	words = map[string]bool{}
	whole = true
	inParallel(ctx, sources, func(s *source) {
		for _, name := range files(s) {
			text, err := os.ReadFile(name)
			mutex.Lock()
			whole = whole && err == nil
			for word := range bytes.FieldsFuncSeq(text, separatesWords) {
				if !words[string(word)] { // looking first saves making a string
					words[string(word)] = true
				}
			}
			mutex.Unlock()
		}
	})
	return words, whole && ctx.Err() == nil
}
