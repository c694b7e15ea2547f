package rules

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
)

func TestEveryRowIsWhole(t *testing.T) {
	for i, rule := range All() {
		switch {
		case LookUp(rule.ID) != rule:
			t.Errorf("%s is there twice", rule.ID)
		case !strings.HasSuffix(rule.Summary, "."):
			t.Errorf("%s has no summary", rule.ID)
		case (rule.Advice == "") != (rule.Severity == finding.Info):
			t.Errorf("%s must have advice if, and only if, it is harmful", rule.ID)
		case i > 0 && All()[i-1].Severity < rule.Severity:
			t.Errorf("%s comes after a milder rule", rule.ID)
		}
	}
}

// The id is the one in the stored alert memory of format 1.
func TestAFindingKeepsItsID(t *testing.T) {
	if id := LookUp(BecameNull).NewFinding("api", "$.image", "").ID; id != "1a7a92adb8d31033" {
		t.Errorf("got %s", id)
	}
}
