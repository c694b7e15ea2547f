package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/schema"
)

// asked is one form of question, with the tests that asked it.
type asked struct {
	schema.Question
	Tests schema.Tests `json:"tests,omitzero"`
}

// tests writes the name of each test that a contract mentions.
func (w *writer) tests(set *schema.Set) {
	var mentioned schema.Tests
	for _, c := range set.Contracts {
		mentioned = append(mentioned, c.Tests()...)
	}
	mentioned = mentioned.Union(nil)
	if len(mentioned) == 0 {
		return
	}
	slices.SortStableFunc(mentioned, func(a, b schema.TestID) int { return strings.Compare(set.Tests[a], set.Tests[b]) })
	w.open("tests")
	for _, test := range mentioned {
		w.key(string(test))
		_ = json.MarshalWrite(w, set.Tests[test], oneLine)
	}
	w.close()
}

// asked writes nothing for a live probe or a plain file, which have one question.
func (w *writer) asked(questions []schema.Question) {
	var forms []asked
	for _, question := range questions {
		test := question.Test
		question.Test = ""
		if len(forms) == 0 || forms[len(forms)-1].Question != question || forms[len(forms)-1].Tests == nil {
			forms = append(forms, asked{Question: question})
		}
		if test != "" {
			forms[len(forms)-1].Tests = append(forms[len(forms)-1].Tests, test)
		}
	}
	if len(forms) > 1 || len(forms) == 1 && forms[0].Tests != nil {
		w.key("asked")
		_ = json.MarshalWrite(w, forms, oneLine)
	}
}

// inherited is what a line need not repeat: the tests of the object around it,
// and that it looks the same in every variant.
type inherited struct {
	tests schema.Tests
	scope schema.UnionScope
}

func (i inherited) below(n *schema.Node, path schema.Path) inherited {
	if n.Types.Has(schema.Object) {
		i.tests = n.Support().Tests
	}
	i.scope = i.scope.Below(n, path.Depth())
	return i
}

func (i inherited) elide(n *schema.Node) schema.Support {
	support := n.Support()
	switch {
	case !n.Types.Has(schema.Object) || slices.Equal(support.Tests, i.tests):
		support.Tests = nil
	case support.Tests == nil:
		support.Tests = schema.Tests{}
	}
	if maps.Equal(support.Variants, i.scope.Uniform(n)) {
		support.Variants = nil
	}
	return support
}

// restore gives a contract its questions, and its nodes what their lines left out.
func restore(c *schema.Contract, forms []asked) {
	for _, form := range forms {
		if form.Tests == nil {
			c.Questions = append(c.Questions, form.Question)
		}
		for _, test := range form.Tests {
			form.Test = test
			c.Questions = append(c.Questions, form.Question)
		}
	}
	slices.SortFunc(c.Questions, schema.Question.Compare)
	if c.Root != nil {
		restoreTests(c.Root, c.Tests())
		c.Root.SplitVariants()
	}
}

func restoreTests(n *schema.Node, tests schema.Tests) {
	if support := n.Support(); n.Types.Has(schema.Object) {
		if support.Tests != nil {
			tests = support.Tests.Union(nil)
		}
		support.Tests = tests
		n.SetSupport(support)
	}
	for _, child := range n.Children {
		restoreTests(child, tests)
	}
}
