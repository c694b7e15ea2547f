package graphql

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// Operations are a provider's queries and mutations, parsed.
type Operations struct {
	all []operation
	// Unread names the files with a query that does not parse, or that is only a template for one.
	Unread []string
	// Recorded is set if any query was seen on the wire.
	Recorded bool
}

type operation struct {
	*ast.OperationDefinition
	call schema.Call
	file string
	// own are the fragments of its document, and shared those of all files.
	own, shared map[string]*ast.FragmentDefinition
}

// anyRoute stands for the URL of an operation that was not recorded.
const anyRoute = "/"

// Parse reads the operations of queries, in a stable order with the recorded ones first.
func Parse(queries schema.Queries) *Operations {
	o := &Operations{}
	shared := map[string]*ast.FragmentDefinition{}
	for _, query := range slices.SortedFunc(maps.Keys(queries), func(a, b schema.Query) int {
		return cmp.Or(strings.Compare(b.Call.Method, a.Call.Method), strings.Compare(a.Call.Route, b.Call.Route), strings.Compare(a.Text, b.Text), strings.Compare(a.Call.Operation, b.Call.Operation))
	}) {
		parsed, err := parser.ParseQuery(&ast.Source{Input: query.Text})
		if err != nil || len(parsed.Operations)+len(parsed.Fragments) == 0 {
			o.Unread = append(o.Unread, queries[query])
			continue
		}
		own := map[string]*ast.FragmentDefinition{}
		for _, fragment := range parsed.Fragments {
			own[fragment.Name] = fragment
			shared[fragment.Name] = fragment
		}
		recorded := query.Call.Method != ""
		o.Recorded = o.Recorded || recorded
		for _, d := range parsed.Operations {
			call := query.Call
			if !recorded {
				call = schema.Call{Method: http.MethodPost, Route: anyRoute, Operation: cmp.Or(d.Name, firstName(d.SelectionSet))}
			}
			if !recorded || len(parsed.Operations) == 1 || d.Name == call.Operation {
				call.Operation = cmp.Or(call.Operation, firstName(d.SelectionSet))
				o.all = append(o.all, operation{d, call, queries[query], own, shared})
			}
		}
	}
	return o
}

// firstName is what traffic calls an operation that has no name.
func firstName(selections ast.SelectionSet) string {
	if len(selections) > 0 {
		switch first := selections[0].(type) {
		case *ast.Field:
			return first.Name
		case *ast.FragmentSpread:
			return first.Name
		}
	}
	return "on"
}

// Of leaves out the operations of which the model has no field, which are for another API or for introspection.
func (o *Operations) Of(model *schema.Set) *Operations {
	known := *o
	known.all = slices.DeleteFunc(slices.Clone(o.all), func(op operation) bool {
		s := newSelector(&Usage{model: model, asked: map[coordinate]bool{}}, op)
		answer := s.answer()
		return s.sound && !slices.ContainsFunc(answer.FieldNames(), func(key string) bool { return key != typeName })
	})
	return &known
}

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

// Apply works out what the operations get from a model.
func (o *Operations) Apply(model *schema.Set) *Usage {
	u := &Usage{Answers: schema.NewSet(schema.GraphQL), Unread: slices.Clone(o.Unread), model: model, asked: map[coordinate]bool{}}
	u.Answers.About = model.About
	u.Answers.Definitions = model.Definitions
	u.Answers.File = model.File
	// Traffic tells operations by their name alone, so those that share one share a contract.
	byName := map[string]*schema.Node{}
	for _, op := range o.all {
		s := newSelector(u, op)
		answer := s.answer()
		if !s.sound {
			u.Unread = append(u.Unread, op.file)
			continue
		}
		if known := byName[op.call.Operation]; known != nil {
			either(known, answer)
			continue
		}
		root := document.NewObject()
		root.Output = true
		byName[op.call.Operation] = answer
		root.SetChild(schema.Field("data"), answer)
		u.Answers.Add(&schema.Contract{ID: op.call.Answered(document.AnySuccess), Root: root})
	}
	return u
}

// either makes n describe the answers to its own query and to that of other.
func either(n, other *schema.Node) {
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
			either(own, child)
		}
		if step.Kind == schema.FieldStep && (own == nil || child.Optional) {
			makeConditional(n.Child(step))
		}
	}
	n.Types |= other.Types & schema.Null
}

// makeConditional marks a key whose presence the query decides, and not the API.
func makeConditional(n *schema.Node) { n.Optional, n.Computed = true, true }

// Selects reports whether an operation has, in its answer, the field at a path of a type's contract.
func (u *Usage) Selects(id schema.ID, path schema.Path) bool {
	if len(path) == 0 || !u.asked[coordinate{id.Subject, path[0].Key}] {
		return false
	}
	field := u.fieldsOf(id)[path[0].Key]
	return field != nil && field.Output
}

// Sends reports whether an operation can pass the argument or input field at a path of a type's contract, or has to if it is required.
func (u *Usage) Sends(id schema.ID, path schema.Path, required bool) bool {
	if len(path) == 0 {
		return false
	}
	parent := spelledOut
	if field, isArgument := schema.FieldOfArgument(path[0].Key); isArgument {
		parent = field
	}
	return u.asked[coordinate{owner: id.Subject}] || u.asked[coordinate{id.Subject, path[0].Key}] || required && u.asked[coordinate{id.Subject, parent}]
}
