package program

import (
	"bytes"
	"context"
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
	if operations = slices.DeleteFunc(slices.Clone(operations), func(o Operation) bool { return !imported[o.Service] }); len(operations) == 0 {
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

// wordsOfCallers joins the distinct words of all that could make a call for the provider: its own code, other
// libraries, and the SDK's helpers. whole is false if some of that was not read.
func (w *Workspace) wordsOfCallers(ctx context.Context) (joined string, whole bool) {
	callers := slices.DeleteFunc(slices.Clone(w.sources), func(s *source) bool {
		return s.hasOperations() || s.role == Plumbing && !slices.ContainsFunc(slices.Collect(maps.Values(s.imports)), (*source).hasOperations)
	})
	var mutex sync.Mutex
	words, whole := map[string]bool{}, true
	inParallel(ctx, callers, func(s *source) {
		for _, name := range slices.Concat(s.GoFiles, s.IgnoredFiles) {
			text, err := os.ReadFile(name)
			mutex.Lock()
			whole = whole && err == nil
			for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxASCII || !isWordByte(byte(r)) }) {
				if !words[string(word)] {
					words[string(word)] = true
				}
			}
			mutex.Unlock()
		}
	})
	return strings.Join(slices.Collect(maps.Keys(words)), " "), whole && ctx.Err() == nil
}
