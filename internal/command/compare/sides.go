package compare

import (
	"context"
	"maps"
	"os"
	"sync"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/rescue"
)

// side is one argument, read.
type side struct {
	observe.Observation
	argument string
}

// readSides reads both at once. Of a model and responses, the model is always the old side.
func readSides(ctx context.Context, observer *observe.Observer, oldArgument, newArgument string) (before, after side) {
	observer.Progress("reading both sides")
	before.argument = oldArgument
	after.argument = newArgument
	var reading sync.WaitGroup
	for _, s := range []*side{&before, &after} {
		reading.Go(func() {
			if err := rescue.Do(func() { s.Observation = observer.Read(ctx, s.argument) }); err != nil {
				s.Errors = []error{err}
			}
		})
	}
	reading.Wait()
	shareQueries(&before, &after)
	if before.isResponses() && after.isModel() {
		before, after = after, before
	}
	if before.isModel() && after.isResponses() && after.canBeReadAgain() {
		// The model knows its routes better than any guess from the URLs.
		after.Observation = observer.Read(ctx, after.argument, diff.SpecRoutes(before.Sets[0])...)
	}
	return before, after
}

func (s side) isResponses() bool { return len(s.Sets) == 1 && s.Sets[0].Kind == schema.Responses }

func (s side) isModel() bool { return len(s.Sets) == 1 && s.Sets[0].Kind.IsModel() }

func (s side) canBeReadAgain() bool {
	info, err := os.Stat(s.argument)
	isPipe := err == nil && info.Mode()&os.ModeNamedPipe != 0
	return s.argument != "-" && !isPipe
}

// shareQueries lets the recordings beside a GraphQL schema narrow it. They are compared too if both sides have some.
func shareQueries(before, after *side) {
	if before.Find(schema.GraphQL) == nil || after.Find(schema.GraphQL) == nil {
		return
	}
	if before.Find(schema.Responses) == nil || after.Find(schema.Responses) == nil {
		before.KeepOnlyQueries()
		after.KeepOnlyQueries()
		return
	}
	for _, s := range []*side{before, after} {
		maps.Copy(s.Find(schema.GraphQL).Queries, s.Find(schema.Responses).Queries)
	}
}
