// Package formattest helps the tests of packages that start from a document. It takes a document's text, in any
// format, and gives its contracts or the findings between two versions of it. It assumes default settings.
package formattest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Probe is the name of the probe that Findings gives its findings.
const Probe = "vms"

// Sides returns the two versions that «old¦new» marks spell: "a«1¦2»" is "a1" before, and "a2" after.
func Sides(marked string) (before, after string) {
	for marked != "" {
		common, rest, _ := strings.Cut(marked, "«")
		choice, rest, _ := strings.Cut(rest, "»")
		was, is, _ := strings.Cut(choice, "¦")
		before += common + was
		after += common + is
		marked = rest
	}
	return before, after
}

// Read returns the finished contracts of a document.
func Read(tb testing.TB, text string) *schema.Set {
	tb.Helper()
	set, err := read(text)
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

func read(text string) (*schema.Set, error) {
	options := document.Options{}
	options.File = "input"
	sets, err := format.Read(strings.NewReader(text), schema.FileSort.Of("input"), options)
	if err != nil {
		return nil, err
	}
	set := sets[0]
	if err := set.Complete(); err != nil {
		return nil, err
	}
	if len(set.Tests) > 0 {
		traffic.LearnRoutes(set, route.Templater{}.Indexed())
	}
	infer.Finish(set, infer.Options{})
	return set, nil
}

// Refused expects reading to fail with a message that has want, and that does not quote the word "canary".
func Refused(tb testing.TB, text, want string) {
	tb.Helper()
	_, err := read(text)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
		tb.Errorf("got the error %v, want one with %q, for:\n%.500s", err, want, text)
	}
}

// Snapshot returns the snapshot that recording a document would write.
func Snapshot(tb testing.TB, text string) []byte {
	tb.Helper()
	return snapshot.Encode(Read(tb, text))
}

// Findings records one document, and checks another against that snapshot.
func Findings(tb testing.TB, before, after string) []*finding.Finding {
	tb.Helper()
	baseline, err := snapshot.Decode(Snapshot(tb, before))
	if err != nil {
		tb.Fatal(err)
	}
	findings := diff.Group(Probe, diff.Compare(baseline, Read(tb, after)).Differences)
	finding.Sort(findings)
	return findings
}

// Harmful spells the warnings and breaking findings, as in "became-null $.a; type-changed $.b".
func Harmful(findings []*finding.Finding) string {
	var spelled []string
	for _, f := range findings {
		if f.Severity > finding.Info {
			spelled = append(spelled, fmt.Sprint(f.Rule, " ", f.Path))
		}
	}
	return strings.Join(spelled, "; ")
}

// Change is a document with «old¦new» marks, and its harmful findings as Harmful spells them.
type Change struct{ Document, Want string }

// Run checks each change. The old version must also raise nothing against its own snapshot.
func Run(t *testing.T, changes map[string]Change) {
	t.Helper()
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			before, after := Sides(change.Document)
			for _, f := range Findings(t, before, before) {
				t.Errorf("unchanged, it raises: %s", f.Message)
			}
			if got := Harmful(Findings(t, before, after)); got != change.Want {
				t.Errorf("got %q, want %q", got, change.Want)
			}
		})
	}
}
