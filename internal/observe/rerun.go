package observe

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/process"
)

// runTests runs the command. A panic ends all the tests of a package, so on cassettes, where a run changes nothing,
// it is repeated without the tests that have had their turn.
func (run *suiteRun) runTests(ctx context.Context) ([]provider.Heard, *commandEnd, error) {
	const mostReruns = 10
	heard, ended, err := run.runCommand(ctx, nil)
	if err != nil || !run.hasCassettes() {
		return heard, ended, err
	}
	var done skipped
	for range mostReruns {
		if !ended.hasPanicked || ended.err == nil {
			break
		}
		ended.failed = collect.SortedUnion(ended.failed, interrupted(heard))
		culprits := ended.innermostFailed()
		if !slices.ContainsFunc(culprits, func(test string) bool { return !done.has(test) }) {
			break
		}
		done = collect.SortedUnion(done, culprits, ended.passed)
		more, again, err := run.runCommand(ctx, done)
		if err != nil {
			return nil, nil, err
		}
		heard = slices.DeleteFunc(heard, func(h provider.Heard) bool { return !done.has(h.Test) })
		heard = append(heard, slices.DeleteFunc(more, func(h provider.Heard) bool { return done.has(h.Test) })...)
		ended = ended.followedBy(again)
	}
	return heard, ended, nil
}

// interrupted returns the tests whose provider was gone in the middle of a call. go names no test for such a panic.
func interrupted(heard []provider.Heard) []string {
	var tests []string
	for _, h := range heard {
		if h.Test != "" && slices.ContainsFunc(h.Calls, func(made *provider.Made) bool { return made.Outcome.Stopped() }) {
			tests = append(tests, h.Test)
		}
	}
	return tests
}

// skipped are the tests that a run leaves out, with their subtests.
type skipped []string

func (s skipped) has(test string) bool {
	return slices.ContainsFunc(s, func(name string) bool { return strings.HasPrefix(test+"/", name+"/") })
}

// pattern is the value of go's flag.
func (s skipped) pattern() string {
	var patterns []string
	for _, test := range s {
		isCovered := slices.ContainsFunc(s, func(other string) bool { return strings.HasPrefix(test, other+"/") })
		if !isCovered {
			patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$")
		}
	}
	return strings.Join(patterns, "|")
}

// leaveOut has each `go test` of a command skip the tests too, and name those that pass.
func (s skipped) leaveOut(command []string, env process.Environment) ([]string, process.Environment) {
	if len(s) == 0 {
		return command, env
	}
	// The last -skip counts, and the command's own comes after those of the variable.
	flags := s.addedTo(append([]string{"-skip=" + s.pattern()}, strings.Fields(env["GOFLAGS"])...))
	return s.addedTo(command), env.With(process.Environment{"GOFLAGS": strings.Join(append(flags, "-v"), " ")})
}

// addedTo extends each -skip among some arguments, but for the first.
func (s skipped) addedTo(arguments []string) []string {
	arguments = slices.Clone(arguments)
	for i := 1; i < len(arguments); i++ {
		if strings.HasPrefix(arguments[i], "-skip=") || arguments[i-1] == "-skip" {
			arguments[i] += "|" + s.pattern()
		}
	}
	return arguments
}
