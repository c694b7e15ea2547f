package graphql

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// mostSelections bounds one operation, whose fragments can multiply each other.
const mostSelections = 100_000

// selector follows one operation through a schema.
type selector struct {
	*Usage
	operation
	count int
	// incomplete is set if a fragment is missing or circular, or the operation is past a limit.
	incomplete bool
}

func newSelector(u *Usage, op operation) *selector {
	return &selector{Usage: u, operation: op}
}

// scope is where selections stand.
type scope struct {
	// object is the node that they fill, and actual its type.
	object *schema.Node
	actual string
	// on is the type whose fields they name. Inside "... on Image" it is Image, while actual may be a union.
	on string
	// conditional means that a variable or the object's own type decides whether they are in the answer.
	conditional bool
	depth       int
}

// answer returns the operation's data. What the schema does not have is left out.
func (s *selector) answer() *schema.Node {
	data := document.NewObject()
	if root := s.fieldsOf(rootsID)[string(s.Operation)]; root != nil {
		s.selections(s.SelectionSet, scope{object: data, actual: root.Named, on: root.Named})
	}
	return data
}

func (u *Usage) fieldsOf(id schema.ID) map[string]*schema.Node {
	if contract := u.model.Contracts[id]; contract != nil && contract.Root != nil {
		return contract.Root.Fields
	}
	return nil
}

// possible lists the object types that a type stands for, sorted.
func (s *selector) possible(name string) []string {
	if n := s.fieldsOf(schema.TypeSort.Of(name))[typeName]; n != nil {
		return n.Enum
	}
	return nil
}

func (s *selector) selections(all ast.SelectionSet, at scope) {
	at.depth++
	for _, selection := range all {
		s.count++
		if s.count > mostSelections || at.depth > schema.MaxDepth {
			s.incomplete = true
			return
		}
		switch each := selection.(type) {
		case *ast.Field:
			s.field(each, at.under(each.Directives))
		case *ast.InlineFragment:
			s.fragment(each.TypeCondition, each.SelectionSet, at.under(each.Directives))
		case *ast.FragmentSpread:
			if d := cmp.Or(s.own[each.Name], s.shared[each.Name]); d != nil {
				s.fragment(d.TypeCondition, d.SelectionSet, at.under(each.Directives))
			} else {
				s.incomplete = true
			}
		}
	}
}

func (at scope) under(directives ast.DirectiveList) scope {
	at.conditional = at.conditional || slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		return d.Name == "include" || d.Name == "skip" || d.Name == "defer"
	})
	return at
}

// fragment selects nothing where no object can be of its type.
func (s *selector) fragment(condition string, selections ast.SelectionSet, at scope) {
	at.on = cmp.Or(condition, at.on)
	if at.on != at.actual {
		actual := s.possible(at.actual)
		wanted := s.possible(at.on)
		matching := 0
		for _, name := range actual {
			if _, found := slices.BinarySearch(wanted, name); found {
				matching++
			}
		}
		at.conditional = at.conditional || matching < len(actual)
		if matching == 0 {
			return
		}
	}
	s.selections(selections, at)
}

func (s *selector) field(f *ast.Field, at scope) {
	if f.Name == typeName {
		at.on = at.actual
	}
	fields := s.fieldsOf(schema.TypeSort.Of(at.on))
	declared := fields[f.Name]
	if declared == nil {
		return
	}
	s.asked[coordinate{at.on, f.Name}] = true
	for _, argument := range f.Arguments {
		key := schema.ArgumentKey(f.Name, argument.Name)
		s.asked[coordinate{at.on, key}] = true
		s.pass(fields[key], argument.Value)
	}

	key := cmp.Or(f.Alias, f.Name)
	n := at.object.Fields[key]
	if n == nil {
		n = declared.Clone()
		n.Output = false
		n.Origin = cmp.Or(n.Origin, at.on+"."+f.Name)
		makeConditional(n)
		at.object.SetChild(schema.Field(key), n)
	}
	// If only this selection brings the object, its fields come whenever it does. They are conditional only if
	// another selection can bring the object without them.
	selectedBefore := !n.Optional || len(innermost(n).Fields) > 0
	below := scope{conditional: at.conditional && selectedBefore, depth: at.depth}
	if !at.conditional {
		n.Optional = false
		n.Computed = false
	}
	below.object = innermost(n)
	below.on = innermost(declared).Named
	if below.object.Types.Kinds() == schema.Object {
		// An object is compared by the fields that are asked of it, whatever its type is called.
		below.object.Named = ""
		below.actual = below.on
		s.selections(f.SelectionSet, below)
	}
}

func innermost(n *schema.Node) *schema.Node {
	for n.Elem != nil {
		n = n.Elem
	}
	return n
}

// pass marks the fields of input types that a value sets. declared is nil where the schema has no place for it.
func (s *selector) pass(declared *schema.Node, value *ast.Value) {
	if declared == nil {
		return
	}
	if value.Kind == ast.Variable {
		s.passAll(declared)
	}
	owner := innermost(declared).Named
	if value.Kind == ast.ObjectValue {
		s.asked[coordinate{owner, spelledOut}] = true
	}
	for _, child := range value.Children {
		if value.Kind == ast.ListValue {
			s.pass(declared, child.Value)
		} else {
			s.asked[coordinate{owner, child.Name}] = true
			s.pass(s.fieldsOf(schema.TypeSort.Of(owner))[child.Name], child.Value)
		}
	}
}

// passAll marks every input type that a variable can hold, since the next call may set any part of it.
func (s *selector) passAll(declared *schema.Node) {
	for queue := []*schema.Node{declared}; len(queue) > 0; queue = queue[1:] {
		whole := coordinate{owner: innermost(queue[0]).Named}
		if !s.asked[whole] {
			s.asked[whole] = true
			for _, field := range s.fieldsOf(schema.TypeSort.Of(whole.owner)) {
				queue = append(queue, field)
			}
		}
	}
}
