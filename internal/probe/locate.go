package probe

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
)

// outcome is what a body says of a path, from the least to the most.
type outcome int

const (
	// undecided means that the way there ends at a null or an empty list.
	undecided outcome = iota
	missing
	found
)

type location struct {
	outcome outcome
	// hasLookalike is set if a missing key is spelled almost like one that is there.
	hasLookalike bool
}

// locate finds out why a page has no value at path: is the path there with nothing in it, or is it missing?
func (p *page) locate(path schema.Path) location {
	body := edit.Parse(p.Body().Value)
	if body == nil {
		return location{}
	}
	return locator{markup: p.Body().IsMarkup()}.locate(body.Root, path)
}

type locator struct {
	// markup is set for a body that was XML, where a list is a key that repeats and an empty element has no type.
	markup bool
}

func (l locator) locate(v *edit.Value, path schema.Path) location {
	if l.markup && len(path) > 0 && path[0] == schema.AnyElem {
		path = path[1:]
	}
	if len(path) == 0 {
		return location{outcome: found}
	}
	step := path[0]
	container := schema.Object
	if step == schema.AnyElem {
		container = schema.Array
	}
	isBlank := v.Type == schema.Null || l.markup && len(v.Children) == 0 && v.Text == ""
	isTheList := len(path) == 1 && step.Kind != schema.FieldStep
	switch {
	case isTheList && (isBlank || v.Type == container):
		return location{outcome: found}
	case isBlank:
		return location{outcome: undecided}
	case v.Type != container:
		return location{outcome: missing}
	}
	return l.locateAmong(v.Children, path)
}

// locateAmong returns the most that any child says of a path whose first step leads to it.
func (l locator) locateAmong(children []*edit.Value, path schema.Path) (best location) {
	step := path[0]
	hasKey := false
	for _, child := range children {
		if step.Kind == schema.FieldStep && child.Key != step.Key {
			continue
		}
		hasKey = true
		if below := l.locate(child, path[1:]); below.outcome > best.outcome {
			best = below
		}
	}
	if step.Kind == schema.FieldStep && !hasKey {
		isLookalike := func(child *edit.Value) bool { return isTypoOf(step.Key, child.Key) }
		return location{outcome: missing, hasLookalike: slices.ContainsFunc(children, isLookalike)}
	}
	return best
}

// isTypoOf reports whether typed differs from a key only in case and punctuation, or by two letters from a key
// that is named like a cursor.
func isTypoOf(typed, key string) bool {
	const mostEdits = 2
	bare := func(name string) string { return strings.Join(naming.Words(name), "") }
	edits := levenshtein.ComputeDistance(bare(typed), bare(key))
	return edits == 0 || edits <= mostEdits && diff.LeadsToNextPage(key)
}
