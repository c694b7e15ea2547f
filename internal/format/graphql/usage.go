package graphql

import (
	"slices"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// Usage is what operations ask of one release of a schema.
type Usage struct {
	// Answers has a contract for each operation, with the paths of its response.
	Answers *schema.Set
	// Unread names the files with an operation that could not be followed to its end.
	Unread []string
	model  *schema.Set
	asked  map[coordinate]bool
}

// coordinate is a field or an argument of a type. Without a key it is all of an input type.
type coordinate struct{ owner, key string }

// spelledOut is the key that marks an input type of which a query has a literal.
const spelledOut = "{}"

func newUsage(model *schema.Set) *Usage { return &Usage{model: model, asked: map[coordinate]bool{}} }

// Apply works out what the operations get from a model.
func (o *Operations) Apply(model *schema.Set) *Usage {
	u := newUsage(model)
	u.Answers = schema.NewSet(schema.GraphQL)
	u.Unread = slices.Clone(o.Unread)
	u.Answers.About = model.About
	u.Answers.Digests = nil // the comparison of the whole schemas has their note
	u.Answers.Definitions = model.Definitions
	u.Answers.File = model.File
	// Traffic tells operations by their name alone, so those that share one share a contract.
	byName := map[string]*schema.Node{}
	for _, op := range o.all {
		s := newSelector(u, op)
		answer := s.answer()
		if s.incomplete {
			u.Unread = append(u.Unread, op.file)
			continue
		}
		if known := byName[op.call.Operation]; known != nil {
			mergeAnswers(known, answer)
			continue
		}
		byName[op.call.Operation] = answer
		root := document.Wrap("data", answer)
		root.Output = true
		u.Answers.Add(&schema.Contract{ID: op.call.Answered(document.AnySuccess), Root: root})
	}
	return u
}

// mergeAnswers makes n describe the answers to its own query and to that of other.
func mergeAnswers(n, other *schema.Node) {
	for key, field := range n.Fields {
		if other.Fields[key] == nil {
			makeConditional(field)
		}
	}
	for step, child := range other.Children {
		own := n.Child(step)
		if own == nil {
			n.SetChild(step, child)
		} else {
			mergeAnswers(own, child)
		}
		if step.Kind == schema.FieldStep && (own == nil || child.Optional) {
			makeConditional(n.Child(step))
		}
	}
	n.Types |= other.Types & schema.Null
}

// makeConditional marks a key whose presence the query decides, and not the API.
func makeConditional(n *schema.Node) {
	n.Optional = true
	n.Computed = true
}

// Selects reports whether an operation has, in its answer, the field at a path of a type's contract.
func (u *Usage) Selects(id schema.ID, path schema.Path) bool {
	if len(path) == 0 || !u.asked[coordinate{id.Subject, path[0].Key}] {
		return false
	}
	field := u.fieldsOf(id)[path[0].Key]
	return field != nil && field.Output
}

// Sends reports whether an operation can pass the argument or input field at a path of a type's contract. If that
// is required, it is enough that an operation uses what it belongs to.
func (u *Usage) Sends(id schema.ID, path schema.Path, required bool) bool {
	if len(path) == 0 {
		return false
	}
	parent := spelledOut
	if field, isArgument := schema.FieldOfArgument(path[0].Key); isArgument {
		parent = field
	}
	inVariable := u.asked[coordinate{owner: id.Subject}]
	written := u.asked[coordinate{id.Subject, path[0].Key}]
	mustBeWritten := required && u.asked[coordinate{id.Subject, parent}]
	return inVariable || written || mustBeWritten
}
