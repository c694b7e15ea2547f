package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/support/formattest"
)

func stackOf(token, outputs string) string {
	return fmt.Sprintf(`{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:dev::app::%s::a","type":%[1]q,
"inputs":{},"outputs":{%s}}]}}`, token, outputs)
}

func TestAStackBesideAFolderLowersNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "acme_disk" "a" {}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for token, isMatched := range map[string]bool{"acme:index/vm:Vm": true, "acme:index/machine:Machine": false} {
		focus, err := judge.NewFocus(nil, []string{dir, "stack.json"}, func(string) ([]state.Instance, error) {
			return state.Instances(strings.NewReader(stackOf(token, `"bootScript":"a"`)))
		})
		if err != nil {
			t.Fatal(err)
		}
		r := judge.New(config.Defaults(), focus, func(string) {}).Compare(judge.Sides{
			Before: providerWith(t, `{"attributes":{"boot_script":{"type":"string","optional":true}}}`, "acme_vm"),
			After:  providerWith(t, `{}`, "acme_vm"),
		})
		f := r.Findings[0]
		isNamed := strings.Contains(strings.Join(r.Notices, ""), token+"::a")
		if f.Severity != finding.Breaking || (len(f.Addresses) == 1) != isMatched || isNamed == isMatched {
			t.Errorf("%s: %s, hits %v, with the notes %q", token, f.Severity, f.Addresses, r.Notices)
		}
	}
}

func TestOutputsKeyedByValueAreOneFinding(t *testing.T) {
	const token = "pulumi-nodejs:dynamic:Resource"
	for before, want := range map[string]string{
		`"1.1":"1.1"`:     "keyed-by-value $.outputs",
		``:                "keyed-by-value $.outputs",
		`"version":"1.1"`: "keyed-by-value $.outputs.version",
	} {
		r := judge.New(config.Defaults(), &judge.Focus{}, func(string) {}).Compare(judge.Sides{
			Before: formattest.Read(t, stackOf(token, before)),
			After:  formattest.Read(t, stackOf(token, `"1.2":"1.2"`)),
		})
		if got := formattest.Harmful(r.Findings); got != want {
			t.Errorf("from {%s}: got %q, want %q", before, got, want)
		}
	}
}
