package scaffold

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/vcr"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/support/collect"
)

// addReplayed proposes the tests as they run on their cassettes.
func (p *proposal) addReplayed(r *repository, runs []testRun, cassettes []observe.Found) {
	run := replayingRun(runs)
	proposed := testsProbe{Answers: fromCassettes, Build: r.module.main, Cassettes: cassetteGlobs(cassettes)}
	proposed.Name = p.name("acceptance", "")
	proposed.Command = r.goTest(run.arguments)
	proposed.Env = run.plainEnv(fromCassettes)
	for _, name := range run.credentials() {
		proposed.Env[name] = "replayed" // tests may insist on one
	}
	p.Tests = append(p.Tests, proposed)
}

func cassettesAmong(found []observe.Found) []observe.Found {
	return slices.DeleteFunc(slices.Clone(found), func(file observe.Found) bool { return file.Format != vcr.Format.Name })
}

// replayingRun returns the one that is surest to replay, and of those one that runs every test. It may be zero.
func replayingRun(runs []testRun) (best testRun) {
	bestScore := 0
	for _, run := range runs {
		score := 0
		switch {
		case run.mode() == replaying:
			score = 8
		case run.mode() == unsaid && len(run.credentials()) == 0:
			score = 1
		default:
			continue
		}
		if run.step != nil {
			score += 4
		}
		if !slices.ContainsFunc(flagsOf(run.arguments), func(f testFlag) bool { return f.name == "run" }) {
			score += 2
		}
		if score > bestScore {
			best = run
			bestScore = score
		}
	}
	return best
}

// goTest spells a command that the gate can narrow to some tests. Of a run's arguments it keeps those that decide
// which tests run, and how. The probe's own timeout takes the place of go's ten minutes.
func (r *repository) goTest(arguments []string) []string {
	command := []string{"go", "test"}
	if r.module.dir != "." {
		command = append(command, "-C", r.module.dir)
	}
	command = append(command, "-count=1", "-timeout=0")
	var packages, switches []string
	isComputed := false
	for _, f := range flagsOf(arguments) {
		switch {
		case strings.ContainsAny(f.value, "$`"):
			isComputed = isComputed || f.name == ""
		case f.name == "" && strings.HasPrefix(f.value, "."):
			packages = append(packages, f.value)
		case slices.Contains([]string{"tags", "run", "skip", "parallel", "p", "short"}, f.name):
			command = append(command, "-"+f.name+"="+f.value)
		case f.name != "" && f.mode() == replaying:
			switches = append(switches, "-"+f.name+"="+f.value)
		}
	}
	if isComputed || len(packages) == 0 {
		packages = []string{"./..."}
	}
	// go takes whatever follows a flag of the tests' own for theirs.
	return slices.Concat(command, packages, switches)
}

// cassetteGlobs also take in the cassettes of later packages. A file that is no cassette does no harm.
func cassetteGlobs(cassettes []observe.Found) []string {
	const mostGlobs = 4
	var globs []string
	for _, file := range cassettes {
		name := filepath.ToSlash(file.Path)
		glob := "*" + path.Ext(name)
		if folder := path.Dir(name); folder != "." {
			glob = "**/" + path.Base(folder) + "/" + glob
		}
		globs = append(globs, literal(glob))
	}
	globs = collect.SortedUnion(globs)
	if len(globs) > mostGlobs {
		return patterns(cassettes)
	}
	return globs
}
