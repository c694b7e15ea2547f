// Package formattest helps the tests of packages that start from a document. It takes a document's text, in any
// format, and gives its contracts or the findings between two versions of it. It assumes default settings.
package formattest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/support/stream"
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

// Refused expects each text to be refused with its message, as the file "input". No message may quote "canary".
func Refused(tb testing.TB, messages map[string]string) {
	tb.Helper()
	for text, want := range messages {
		_, err := read(text)
		if err == nil {
			tb.Errorf("this is read, want the error %q:\n%.500s", want, text)
			continue
		}
		got := stream.Locate("input", err).Error()
		if !strings.Contains(got, want) || strings.Contains(got, "canary") {
			tb.Errorf("got the error %q, want one with %q, for:\n%.500s", got, want, text)
		}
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
	return compare(stored(tb, Read(tb, before)), Read(tb, after))
}

// stored returns a set as it comes back from its snapshot.
func stored(tb testing.TB, set *schema.Set) *schema.Set {
	tb.Helper()
	decoded, err := snapshot.Decode(snapshot.Encode(set))
	if err != nil {
		tb.Fatal(err)
	}
	return decoded
}

func compare(before, after *schema.Set) []*finding.Finding {
	findings := diff.Group(Probe, diff.Compare(before, after).Differences)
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

// Case is a document with «old¦new» marks, and its harmful findings as Harmful spells them.
type Case struct{ Document, Want string }

// Run checks each change. The old version must also raise nothing against its own snapshot, and the new one nothing
// harmful once its findings are accepted.
func Run(t *testing.T, changes map[string]Case) {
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
			if change.Want != "" {
				acceptAll(t, before, after)
			}
		})
	}
}

func acceptAll(t *testing.T, before, after string) {
	t.Helper()
	review := accept.NewReview(stored(t, Read(t, before)), Read(t, after))
	isHarmless := func(f *finding.Finding) bool { return f.Severity == finding.Info }
	harmful := slices.DeleteFunc(diff.Group(Probe, review.Differences), isHarmless)
	amendment, err := review.Accept(harmful, func(draft *schema.Set) (*schema.Set, error) {
		return stored(t, draft), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if left := Harmful(compare(stored(t, amendment.Baseline), Read(t, after))); left != "" {
		t.Errorf("once accepted, it still raises %q", left)
	}
}
