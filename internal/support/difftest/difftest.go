// Package difftest makes sets to compare, for the tests of comparing, accepting and storing them.
package difftest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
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

// Must returns the value, and panics on an error. Nothing that a test made itself should fail to be read.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Files reads documents as one probe would, each as the recording of the test that it is named after.
func Files(documents map[string]string) *schema.Set {
	var whole *schema.Set
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		options := document.Options{Origin: traffic.Origin{File: name, Test: name}}
		set := Must(format.Read(strings.NewReader(documents[name]), schema.FileSort.Of(name), options))[0]
		if whole == nil {
			whole = set
		} else {
			Must(0, whole.Merge(set))
		}
	}
	Must(0, whole.Complete())
	if len(whole.Tests) > 0 {
		traffic.LearnRoutes(whole, route.Templater{}.Indexed())
	}
	infer.Finish(whole, infer.Options{})
	return whole
}

// Read reads one document.
func Read(text string) *schema.Set { return Files(map[string]string{"input": text}) }

// Reload returns a set as the next check would get it from its snapshot.
func Reload(set *schema.Set) (*schema.Set, error) {
	stored, err := snapshot.Reload(set)
	if err == nil {
		infer.Finish(stored, infer.Options{})
	}
	return stored, err
}

// Stored is Reload for a set that is sure to load.
func Stored(set *schema.Set) *schema.Set { return Must(Reload(set)) }

// Findings compares two sets, and leaves them as they are.
func Findings(before, after *schema.Set) []*finding.Finding {
	return diff.Group("p", diff.Compare(before.Clone(), after.Clone()).Differences)
}

// Spell gives "became-null $.a" for each finding of some severity or more, sorted.
func Spell(findings []*finding.Finding, least finding.Severity) (spelled []string) {
	for _, f := range findings {
		if f.Severity >= least {
			spelled = append(spelled, fmt.Sprint(f.Rule, " ", f.Path))
		}
	}
	slices.Sort(spelled)
	return spelled
}

// Equal fails a test unless two values are deeply equal.
func Equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("got %+v\nwant %+v", got, want)
	}
}

// Contains fails a test unless text has a part.
func Contains(tb testing.TB, text, part string) {
	tb.Helper()
	if !strings.Contains(text, part) {
		tb.Errorf("no %q in:\n%s", part, text)
	}
}
