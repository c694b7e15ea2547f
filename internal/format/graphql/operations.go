package graphql

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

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
	for _, query := range slices.SortedFunc(maps.Keys(queries), compareQueries) {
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
		o.Recorded = o.Recorded || isRecorded(query)
		for _, d := range operationsRun(query, parsed) {
			op := operation{OperationDefinition: d, call: callOf(query, d), file: queries[query], own: own, shared: shared}
			o.all = append(o.all, op)
		}
	}
	return o
}

func isRecorded(query schema.Query) bool { return query.Call.Method != "" }

// compareQueries puts the recorded ones first, since only they have a method.
func compareQueries(a, b schema.Query) int {
	return cmp.Or(
		strings.Compare(b.Call.Method, a.Call.Method),
		strings.Compare(a.Call.Route, b.Call.Route),
		strings.Compare(a.Text, b.Text),
		strings.Compare(a.Call.Operation, b.Call.Operation),
	)
}

// operationsRun returns all the operations of a file. A request may hold several too, but runs the one that it names.
func operationsRun(query schema.Query, parsed *ast.QueryDocument) ast.OperationList {
	if !isRecorded(query) || len(parsed.Operations) == 1 {
		return parsed.Operations
	}
	isOther := func(d *ast.OperationDefinition) bool { return d.Name != query.Call.Operation }
	return slices.DeleteFunc(parsed.Operations, isOther)
}

// callOf names an operation as recorded traffic does.
func callOf(query schema.Query, d *ast.OperationDefinition) schema.Call {
	call := query.Call
	if !isRecorded(query) {
		call = schema.Call{Method: http.MethodPost, Route: anyRoute, Operation: d.Name}
	}
	call.Operation = cmp.Or(call.Operation, firstName(d.SelectionSet))
	return call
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
		s := newSelector(newUsage(model), op)
		keys := s.answer().FieldNames()
		getsAField := slices.ContainsFunc(keys, func(key string) bool { return key != typeName })
		return !s.incomplete && !getsAField
	})
	return &known
}
