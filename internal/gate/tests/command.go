package tests

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// Narrow makes a command, which starts in dir, run only those of some tests that it would have run. It returns nil if
// that leaves none. A command that is not plain `go test` stays as it is.
func Narrow(command []string, dir string, tests []*Test) []string {
	if len(tests) == 0 {
		return nil
	}
	parsed, ok := parse(command, dir)
	if !ok {
		return command
	}
	top, subtests, hasSubtests := strings.Cut(parsed.run, "/")
	chosen, err := regexp.Compile(top)
	if err != nil {
		return command
	}
	var names, packages []string
	for _, t := range tests {
		if chosen.MatchString(t.Name) && slices.ContainsFunc(parsed.packages, t.isIn) {
			relative, _ := filepath.Rel(parsed.dir, t.Dir) // both are absolute
			names = append(names, t.Name)
			packages = append(packages, "./"+filepath.ToSlash(relative))
		}
	}
	if len(names) == 0 {
		return nil
	}
	run := "-run=^(" + strings.Join(collect.SortedUnion(names), "|") + ")$"
	if hasSubtests {
		run += "/" + subtests
	}
	const longest = 30_000 // Windows takes little more for a whole command
	if len(run) > longest {
		run = "-run=" + parsed.run
	}
	return slices.Concat(parsed.before, []string{run}, collect.SortedUnion(packages), parsed.after)
}

// goTest is a command, without its packages and its -run.
type goTest struct {
	before, after []string
	// dir and packages are absolute.
	dir, run string
	packages []string
}

func parse(command []string, dir string) (parsed goTest, ok bool) {
	if len(command) < 2 || strings.TrimSuffix(filepath.Base(command[0]), ".exe") != "go" || command[1] != "test" {
		return goTest{}, false
	}
	parsed.dir = dir
	kept := &parsed.before
	for i, argument := range command {
		previous := command[max(0, i-1)]
		run, isRun := strings.CutPrefix(argument, "-run=")
		switch {
		case previous == "-run" || isRun:
			parsed.run = run
		case argument == "-run":
		case previous == "-C":
			parsed.dir = filepath.Join(dir, argument)
			*kept = append(*kept, argument)
		case i > 1 && strings.HasPrefix(argument, ".") && !takesPath().MatchString(previous):
			parsed.packages = append(parsed.packages, filepath.Join(parsed.dir, argument))
			kept = &parsed.after
		default:
			*kept = append(*kept, argument)
		}
	}
	// Without a folder, the command may name its packages in another way.
	return parsed, len(parsed.packages) > 0
}

var takesPath = lazy.Regexp(`^-(?:o|coverpkg|\w+profile|outputdir|modfile|exec)$`)

func (t *Test) isIn(pattern string) bool {
	const separator = string(filepath.Separator)
	prefix, isWild := strings.CutSuffix(pattern, "...")
	return t.Dir == pattern || isWild && strings.HasPrefix(t.Dir+separator, prefix)
}
