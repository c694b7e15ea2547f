package gate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/gate/tests"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
)

// touched is the types whose code a change can affect, by their full names.
type touched program.Reach

func (t touched) has(call *provider.Call) bool {
	return t.Everything || slices.Contains(t.Types, call.TypeID())
}

// touchedTypes takes everything for touched unless the source leads to types that the provider declares. declared may
// be nil.
func (g *gate) touchedTypes(ctx context.Context, declared *schema.Set) touched {
	everything := touched{Everything: true}
	earlier := map[string][]byte{}
	for _, name := range g.base.Changed {
		if !isGoInput(name) {
			continue
		}
		relative, err := filepath.Rel(absolute(g.Config.Source), name)
		if err != nil {
			return everything
		}
		earlier[relative] = g.earlierText(name)
	}
	reach, err := g.Judge.Source(g.Config.Source).ReachOf(ctx, earlier)
	if err != nil || reach.Everything || declared == nil {
		return everything
	}
	var found touched
	for _, id := range schema.SortedIDs(reach.Types) {
		named := typesNamed(id, declared)
		if len(named) == 0 {
			return everything
		}
		found.Types = append(found.Types, named...)
	}
	return found
}

// typesNamed takes a name from the source, which may have a * for the provider's own.
func typesNamed(id schema.ID, declared *schema.Set) (types []schema.ID) {
	for _, c := range declared.Sorted() {
		_, own, _ := strings.Cut(c.ID.Subject, "_")
		if c.ID.Sort == id.Sort && (c.ID.Subject == id.Subject || "*_"+own == id.Subject) {
			types = append(types, id.Sort.Of(c.ID.Subject))
		}
	}
	return types
}

// earlierText is empty for a file that the base does not have.
func (g *gate) earlierText(name string) []byte {
	text, _ := os.ReadFile(g.base.Path(name))
	return text
}

// changedTests returns those whose own code, configuration or cassette differs.
func (g *gate) changedTests(suite tests.Suite, cassettes []string) (changed []*tests.Test) {
	for _, name := range g.base.Changed {
		switch {
		case tests.IsTestFile(name):
			changed = append(changed, suite.OfTestFile(name, string(g.earlierText(name)))...)
		case slices.Contains(cassettes, name) || g.isTestData(name):
			changed = append(changed, suite.OfData(name)...)
		}
	}
	return changed
}

func (g *gate) isTestData(name string) bool {
	return strings.Contains(filepath.ToSlash(strings.TrimPrefix(name, g.base.Top)), "/testdata/")
}

func absolute(name string) string {
	full, _ := filepath.Abs(name) // fails only without a working folder
	return full
}
