package bind

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/urltext"
	"github.com/drift/drift/internal/traffic/route"
)

// These run before any code is loaded. They tell package program which strings to search the source for.

// Operation describes the call that an SDK has under a name.
func Operation(name string) program.Call {
	match := func(literal string) int {
		if literal == name {
			return int(byOperation)
		}
		return 0
	}
	return program.Call{Word: name, Operation: true, Match: match}
}

// Calls describes how the source may name an endpoint: by its operation, or else by the last word of
// its route. If that could be the name of one resource, as in /zones/default, the word before it counts too.
func Calls(contract schema.ID, root *schema.Node) (calls []program.Call) {
	if operation := operationOf(contract, root); operation != "" {
		return []program.Call{Operation(operation)}
	}
	seen := templateOf(contract.Route)
	words := seen.literals()
	for _, word := range slices.Backward(words) {
		if !urltext.IsRoute("/" + word) {
			continue // any URL may have it
		}
		match := func(literal string) int { return templateOf(literal).matchAround(seen, word) }
		calls = append(calls, program.Call{Word: word, Segments: seen, Whole: scoreAtEnd(len(words)), Match: match})
		if len(calls) == 2 || !route.CouldBeName(word) {
			break
		}
	}
	return calls
}
