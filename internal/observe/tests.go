package observe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/recording/suite"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/phrase"
)

// commandEnd is how a command has ended. It takes the command's output, of which it keeps only the names of the tests
// that `go test` says have failed or passed.
type commandEnd struct {
	err            error
	failed, passed []string
	// hasPanicked is set if a panic has ended some package's tests, which then do not all say so.
	hasPanicked bool
	// line is the start of one that has not yet ended.
	line []byte
}

// testResult matches that line, as text and as JSON.
var testResult = lazy.Regexp(`^(?:\s*|\{.*"Output":"\s*)--- (FAIL|PASS): (Test[[:graph:]]*) \(`)

func (e *commandEnd) Write(output []byte) (int, error) {
	const longestLine = 1000
	for part := range bytes.Lines(output) {
		e.line = append(e.line, part[:min(len(part), longestLine-len(e.line))]...)
		if !bytes.HasSuffix(part, []byte("\n")) {
			continue
		}
		match := testResult().FindSubmatch(e.line)
		switch {
		case match == nil:
		case string(match[1]) == "FAIL":
			e.failed = append(e.failed, string(match[2]))
		default:
			e.passed = append(e.passed, string(match[2]))
		}
		e.hasPanicked = e.hasPanicked || bytes.HasPrefix(e.line, []byte("panic: "))
		e.line = e.line[:0]
	}
	return len(output), nil
}

// hasFailed takes every test for failed if the command did, and has not said which.
func (e *commandEnd) hasFailed(test string) bool {
	return e.err != nil && (len(e.failed) == 0 || e.hasPanicked || slices.Contains(e.failed, test))
}

// innermostFailed leaves out the tests that have failed for a subtest.
func (e *commandEnd) innermostFailed() []string {
	return slices.DeleteFunc(collect.SortedUnion(e.failed), func(test string) bool {
		return slices.ContainsFunc(e.failed, func(other string) bool { return strings.HasPrefix(other, test+"/") })
	})
}

// followedBy returns the end of a failed run together with that of the next.
func (e *commandEnd) followedBy(next *commandEnd) *commandEnd {
	both := *next
	both.err = cmp.Or(next.err, e.err)
	both.failed = slices.Concat(e.failed, next.failed)
	return &both
}

func (e *commandEnd) errors() []error {
	if e.err == nil {
		return nil
	}
	var errs []error
	for _, test := range e.innermostFailed() {
		err := fmt.Errorf("%s failed, so its later calls went unrecorded; run it yourself to see why", test)
		errs = append(errs, finding.About(finding.TestSubject, test, err))
	}
	switch {
	case e.hasPanicked:
		return append(errs, fmt.Errorf("a panic ended the tests of a package, so the rest of them did not run: %w", e.err))
	case len(errs) == 0:
		return []error{e.err}
	}
	return errs
}

func reportedTests(tests []*suite.Test) []report.Test {
	var reported []report.Test
	for _, test := range tests {
		r := report.Test{Name: test.Name, Failed: test.Failed}
		if test.Cassette != "" {
			r.Cassette = filepath.ToSlash(disk.Shortest(test.Cassette))
		}
		for _, call := range test.Calls {
			r.Count(call.Call.Label(), call.Call.Operation.Kind(), call.Why)
		}
		reported = append(reported, r)
	}
	return reported
}

// soundOperations has, for each type, those of which some call replays.
func soundOperations(tests []report.Test) map[string][]string {
	operations := map[string][]string{}
	for _, test := range tests {
		for _, calls := range test.Calls {
			if calls.Sound > 0 {
				operations[calls.Resource] = collect.SortedUnion(operations[calls.Resource], []string{string(calls.Operation)})
			}
		}
	}
	return operations
}

// Unrecorded is a request of a test to which its recording has no answer.
type Unrecorded struct {
	Test, Request string
	// FailedCall is set if the call that made it failed in the test too.
	FailedCall bool
}

func unrecordedIn(tests []*suite.Test) (all []Unrecorded) {
	for _, test := range tests {
		for _, call := range test.Calls {
			if call.Unrecorded != "" {
				all = append(all, Unrecorded{Test: test.Name, Request: call.Unrecorded, FailedCall: !call.Outcome.Succeeded()})
			}
		}
	}
	return all
}

// ErrNoCalls is the error of a command that has succeeded without the provider.
var ErrNoCalls = errors.New("the command made no call of the provider; acceptance tests need " +
	"TF_ACC=1 under `env`, and `-count=1` so that go does not answer from its cache")

// FewBaselinesError is that of a command most of whose calls do not replay.
type FewBaselinesError struct{ summary string }

func (e FewBaselinesError) Error() string { return "only " + e.summary }

// noteUnsound says how many calls replay, and why the others do not. Some always will not, as where a test makes up
// a key. It is an error only if most do not.
func (seen *Observation) noteUnsound(tests []*suite.Test, commandSucceeded bool) {
	var total, sound, silent int
	var reasons []string
	unsound := map[string][]string{}
	for _, test := range tests {
		for _, call := range test.Calls {
			total++
			if call.IsSilent {
				silent++
			}
			switch {
			case call.Entry == nil:
				reasons = append(reasons, call.Why)
				unsound[call.Why] = append(unsound[call.Why], fmt.Sprintf("%s %s in %s",
					call.Call.Label(), call.Call.Operation.Kind(), test.Name))
			case call.Entry.Unchecked != nil:
				err := fmt.Errorf("%s: %w", call.Call.Address, call.Entry.Unchecked)
				seen.Errors = append(seen.Errors, finding.About(finding.ResourceSubject, call.Call.Address, err))
			default:
				sound++
			}
		}
	}
	var lines []string
	reasons = collect.Distinct(reasons)
	slices.SortStableFunc(reasons, func(a, b string) int { return len(unsound[b]) - len(unsound[a]) })
	for _, why := range reasons {
		const mostCalls = 2
		calls := phrase.Few(collect.Distinct(unsound[why]), mostCalls)
		lines = append(lines, fmt.Sprintf("no baseline for %s: %s", calls, why))
	}
	summary := fmt.Sprintf("%d of %s in %s gave a sound baseline",
		sound, phrase.Plural(total, "distinct call"), phrase.Plural(len(tests), "test"))
	switch {
	case total == 0 && commandSucceeded:
		seen.Errors = append(seen.Errors, ErrNoCalls)
	case 2*sound < total-silent, sound == 0 && total > 0: // beside sound calls, a silent one needs no API
		seen.Errors = append(seen.Errors, FewBaselinesError{summary: summary})
	case total > 0:
		seen.Notices = append(seen.Notices, summary)
	}
	seen.Notices = append(seen.Notices, phrase.FewLines(lines, mostNamed, "such reason")...)
}
