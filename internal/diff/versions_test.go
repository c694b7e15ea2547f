package diff_test

import (
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/difftest"
)

// expectFindings holds that two folders give some findings, also by way of a snapshot, and that
// `accept` and `record` each end them.
func expectFindings(t *testing.T, before, after tests, want ...string) {
	t.Helper()
	spell := func(findings []*finding.Finding) (spelled []string) {
		for _, f := range findings {
			if f.Severity > finding.Info {
				spelled = append(spelled, f.Severity.String()+" "+string(f.Rule)+" "+f.Path.String())
			}
		}
		return spelled
	}
	stored := difftest.Stored(before.read())
	difftest.Equal(t, spell(difftest.Findings(before.read(), after.read())), want)
	difftest.Equal(t, spell(difftest.Findings(stored, after.read())), want)
	difftest.Equal(t, spell(difftest.Findings(stored, before.read())), nil)

	review := accept.NewReview(stored, after.read())
	for _, f := range diff.Group("p", review.Differences) {
		if f.Severity == finding.Info {
			continue
		}
		amendment, err := review.Accept([]*finding.Finding{f}, difftest.Reload)
		if err != nil {
			t.Fatalf("accepting %s: %v", f.Message, err)
		}
		difftest.Equal(t, len(spell(difftest.Findings(amendment.Baseline, after.read()))), len(want)-1)
	}
	recorded := difftest.Stored(accept.All(stored.Clone(), after.read()))
	difftest.Equal(t, spell(difftest.Findings(recorded, after.read())), nil)
}

func TestVersionsInURLs(t *testing.T) {
	yard := func(version, made string) tape {
		return tape{get("/rpc/"+version+"/yards/1", `{"id":1,"name":"east","made":`+made+`}`)}
	}
	before := tests{"a": yard("v3.4.0", `"today"`), "b": yard("v3.4.0", `"today"`)}
	t.Run("minor, in one test", func(t *testing.T) {
		expectFindings(t, before, tests{"a": yard("v3.9.1", "1"), "b": before["b"]}, "breaking type-changed $.made")
	})
	t.Run("major", func(t *testing.T) {
		expectFindings(t, before, tests{"a": yard("v4", "1"), "b": yard("v4", "1")}, "warning type-changed $.made")
	})
	t.Run("side by side", func(t *testing.T) {
		expectFindings(t, before, tests{"a": append(yard("v3.9.1", "1"), before["a"]...), "b": before["b"]})
	})
}
