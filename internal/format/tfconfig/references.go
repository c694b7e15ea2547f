package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/schema"
)

// reference is a use of a resource, of something in it, or of a provider's function.
type reference struct {
	position
	contract schema.ID
	address  string
	// steps lead on from one instance.
	steps []step
	// isHandedOn means that the value at its end goes where it is not followed, as into a local or a function.
	isHandedOn bool
	// isShown means that it is in an output of a root module that is not marked as sensitive.
	isShown bool
}

// step is one link of a traversal. An index has a name only if its key is a literal string.
type step struct {
	name string
	kind stepKind
}

type stepKind uint8

const (
	attribute stepKind = iota
	index
	// every is a splat or a loop, which takes any collection.
	every
)

// scope has what names stand for: self, each.value and the variables of loops.
// One that is nil stands for nothing known.
type scope map[string][]step

const eachValue = "each.value"

// collector gathers the references of one block.
type collector struct {
	scope scope
	// shadowed has what each open loop's variable meant outside it.
	shadowed []scope
	pinned   *position
	// followed has the expressions that are only a part of a reference, or whose elements a name stands for.
	followed   map[hclsyntax.Expression]bool
	references []reference
	looseKeys  []string
	// unmasks is set if the block calls nonsensitive.
	unmasks bool
}

// referencesIn gathers those of a top-level block, whose own address is self, if it has one.
func referencesIn(body *value, self []step) *collector {
	c := &collector{scope: scope{"self": self}, followed: map[hclsyntax.Expression]bool{}}
	for _, loop := range body.members["for_each"] {
		for _, e := range loop.expressions {
			c.scope[eachValue] = c.elementOf(e.Expression)
		}
	}
	for _, dependencies := range body.members["depends_on"] {
		for _, e := range dependencies.expressions {
			c.skipDependencies(e.Expression)
		}
	}
	for _, e := range body.allExpressions() {
		c.pinned = e.pinned
		_ = hclsyntax.Walk(e.Expression, c) // the collector has no diagnostics
	}
	for _, lifecycle := range body.member("lifecycle") {
		for _, ignored := range lifecycle.member("ignore_changes") {
			c.addIgnored(ignored, self)
		}
	}
	return c
}

// skipDependencies notes that depends_on reads no value.
func (c *collector) skipDependencies(expr hclsyntax.Expression) {
	if list, isList := expr.(*hclsyntax.TupleConsExpr); isList {
		for _, item := range list.Exprs {
			c.followed[item] = true
		}
	}
}

// markShown marks the references in an output's value, unless that may be sensitive.
func (c *collector) markShown(output *value) {
	isOn := func(v *value) bool { return v.form != scalar || !v.literal.RawEquals(cty.False) }
	if c.unmasks || slices.ContainsFunc(output.members["sensitive"], isOn) {
		return
	}
	shown := referencesIn(&value{items: output.members["value"]}, nil).references
	for i, r := range c.references {
		isSame := func(other reference) bool { return other.position == r.position }
		c.references[i].isShown = slices.ContainsFunc(shown, isSame)
	}
}

// addIgnored takes each item of ignore_changes for a reference into the block itself.
func (c *collector) addIgnored(ignored *value, self []step) {
	for _, item := range ignored.items {
		if item.spelling == asJSON && item.isText() {
			// What does not parse names nothing.
			traversal, _ := hclsyntax.ParseTraversalAbs([]byte(item.literal.AsString()), item.file, hcl.InitialPos)
			c.add(slices.Concat(self, stepsOf(traversal)), reference{position: item.position})
		}
	}
	for _, e := range ignored.expressions {
		items, _ := hcl.ExprList(e.Expression) // none for "all"
		for _, item := range items {
			traversal, _ := hcl.RelTraversalForExpr(item) // as above
			c.add(slices.Concat(self, stepsOf(traversal)), reference{position: positionOf(item.Range())})
		}
	}
}

// Enter and Exit make the collector a hclsyntax.Walker.
func (c *collector) Enter(node hclsyntax.Node) hcl.Diagnostics {
	at := positionOf(node.Range())
	if c.pinned != nil {
		at = *c.pinned
	}
	switch e := node.(type) {
	case *hclsyntax.ForExpr:
		c.shadowed = append(c.shadowed, c.scope)
		inner := maps.Clone(c.scope)
		inner[e.KeyVar] = nil
		inner[e.ValVar] = c.elementOf(e.CollExpr)
		c.scope = inner
	case *hclsyntax.FunctionCallExpr:
		c.addCall(e, at)
		c.addExpression(e, at)
	case hclsyntax.Expression:
		c.addExpression(e, at)
	}
	return nil
}

// addCall notes the call of a provider's function, and the keys that a built-in one takes from a value.
func (c *collector) addCall(e *hclsyntax.FunctionCallExpr, at position) {
	parts := strings.Split(e.Name, "::")
	switch {
	case len(parts) == 3 && parts[0] == "provider":
		function := schema.ID{Sort: schema.FunctionSort, Subject: parts[2], Provider: parts[1]}
		c.references = append(c.references, reference{position: at, contract: function, address: e.Name})
	case e.Name == "nonsensitive":
		c.unmasks = true
	case e.Name == "lookup" && len(e.Args) > 1:
		for _, key := range nativeValues(e.Args[1], at) {
			if key.isText() {
				c.looseKeys = append(c.looseKeys, key.literal.AsString())
			}
		}
	case e.Name == "object" && len(e.Args) == 1: // a variable's type, which demands its keys
		c.looseKeys = slices.AppendSeq(c.looseKeys, maps.Keys(nativeValues(e.Args[0], at)[0].members))
	}
}

// addExpression adds the reference that an expression is, or else the keys that it reads.
func (c *collector) addExpression(expr hclsyntax.Expression, at position) {
	steps := c.flatten(expr, nil)
	c.add(steps, reference{position: at, isHandedOn: !c.followed[expr]})
	isTraced := steps != nil || c.followed[expr]
	if isTraced {
		for _, part := range partsOf(expr) {
			c.followed[part] = true
		}
	}
	for _, s := range ownSteps(expr) {
		// An index straight after a resource is taken for an instance's key, and may be an attribute's name.
		if !isTraced || s.kind == index {
			c.looseKeys = append(c.looseKeys, s.name)
		}
	}
}

// partsOf returns what an expression that flatten follows goes on from.
func partsOf(expr hclsyntax.Expression) []hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return []hclsyntax.Expression{e.Source}
	case *hclsyntax.IndexExpr:
		return []hclsyntax.Expression{e.Collection}
	case *hclsyntax.SplatExpr:
		return []hclsyntax.Expression{e.Source, e.Each}
	case *hclsyntax.ParenthesesExpr:
		return []hclsyntax.Expression{e.Expression}
	case *hclsyntax.TemplateWrapExpr:
		return []hclsyntax.Expression{e.Wrapped}
	case *hclsyntax.FunctionCallExpr:
		return e.Args
	}
	return nil
}

// ownSteps returns those by which an expression itself reaches into a value.
func ownSteps(expr hclsyntax.Expression) []step {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return stepsOf(e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return stepsOf(e.Traversal)
	}
	return nil
}

func (c *collector) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if _, isLoop := node.(*hclsyntax.ForExpr); isLoop {
		last := len(c.shadowed) - 1
		c.scope = c.shadowed[last]
		c.shadowed = c.shadowed[:last]
	}
	return nil
}

func (c *collector) elementOf(collection hclsyntax.Expression) []step {
	steps := c.flatten(collection, nil)
	c.followed[collection] = steps != nil
	return extend(steps, step{kind: every})
}

func extend(steps []step, more ...step) []step {
	if steps == nil {
		return nil
	}
	return slices.Concat(steps, more)
}

// flatten returns the steps of an expression that only reaches into something, as a.b[0].c does, or nil.
// item is what the nearest splat goes over.
func (c *collector) flatten(expr hclsyntax.Expression, item []step) []step {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps := stepsOf(e.Traversal)
		if meant, isBound := c.scope[steps[0].name]; isBound {
			return extend(meant, steps[1:]...)
		}
		if len(steps) > 1 && steps[0].name+"."+steps[1].name == eachValue {
			return extend(c.scope[eachValue], steps[2:]...)
		}
		return steps
	case *hclsyntax.RelativeTraversalExpr:
		return extend(c.flatten(e.Source, item), stepsOf(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return extend(c.flatten(e.Collection, item), step{kind: index})
	case *hclsyntax.SplatExpr:
		return c.flatten(e.Each, extend(c.flatten(e.Source, item), step{kind: every}))
	case *hclsyntax.AnonSymbolExpr:
		return item
	case *hclsyntax.ParenthesesExpr:
		return c.flatten(e.Expression, item)
	case *hclsyntax.TemplateWrapExpr:
		return c.flatten(e.Wrapped, item)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) == 1 && (e.Name == "one" || e.Name == "values") {
			return c.flatten(e.Args[0], item) // these give the same instances
		}
	}
	return nil
}

func stepsOf(traversal hcl.Traversal) (steps []step) {
	for _, t := range traversal {
		switch t := t.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step{name: t.Name})
		case hcl.TraverseAttr:
			steps = append(steps, step{name: t.Name})
		case hcl.TraverseIndex:
			s := step{kind: index}
			if t.Key.Type() == cty.String && t.Key.IsKnown() && !t.Key.IsNull() {
				s.name = t.Key.AsString()
			}
			steps = append(steps, s)
		}
	}
	return steps
}

// add completes a reference, and files it under the type that it starts with.
// One that starts with var or the like is filed too, and never asked for.
func (c *collector) add(steps []step, r reference) {
	sort := schema.ResourceSort
	if len(steps) > 0 && slices.Contains(typedSorts, schema.Sort(steps[0].name)) {
		sort = schema.Sort(steps[0].name)
		steps = steps[1:]
	}
	if len(steps) < 2 || steps[1].kind != attribute {
		return
	}
	r.contract = sort.Of(steps[0].name)
	r.address = addressOf(r.contract, steps[1].name)
	r.steps = steps[2:]
	for len(r.steps) > 0 && r.steps[0].kind != attribute {
		r.steps = r.steps[1:] // which instance
	}
	c.references = append(c.references, r)
}

// handsOn reports whether a reference hands on a value that has a path somewhere inside it.
func (r reference) handsOn(path schema.Path) bool {
	for depth := range path {
		if rest, reaches := r.past(path[:depth]); reaches && len(rest) == 0 {
			return r.isHandedOn
		}
	}
	return false
}

// past returns the steps that are left once a reference has reached a path, and whether it does.
func (r reference) past(path schema.Path) ([]step, bool) {
	steps := r.steps
	for _, want := range path {
		switch {
		case len(steps) == 0:
			return nil, false
		case want.Kind == schema.FieldStep && steps[0].name != want.Key:
			return nil, false
		case want == schema.AnyElem && steps[0].kind == attribute: // as after one()
		default:
			steps = steps[1:]
		}
	}
	return steps, true
}
