package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/lazy"
)

// testRun is one way in which the repository runs its acceptance tests.
type testRun struct {
	// step is nil for a target of the makefile.
	step *placedStep
	// env has the step's variables, and those that the test command sets for itself.
	env environment
	// arguments are those of `go test`.
	arguments []string
}

var (
	testCommand = lazy.Regexp(`(?m)^(.*?)(?:\bgo test\b|\bgotestsum\b(?:.*? -- )?)(.*)$`)
	assignment  = lazy.Regexp(`^@?([A-Z][A-Z0-9_]*)=(.*?);?$`)
	// A sweeper is started as a test too, and deletes resources.
	sweeper        = lazy.Regexp(`(?i)sweep`)
	setsAcceptance = lazy.Regexp(`\bTF_ACC=["']?[\w$]`)
	endsCommand    = lazy.Regexp(`^(?:[|&;#]|\d?>)`)
)

// testRuns lists the workflows' steps, and then the makefile's targets.
func (r *repository) testRuns() (runs []testRun) {
	for _, s := range stepsOf(r.flows) {
		// What only GitHub knows becomes a word that no shell could work out either.
		script := expression().ReplaceAllLiteralString(s.withEnv(s.Run.Value), "$?")
		if run, ok := testRunOf(r.make.expand(script), s.resolvedEnv()); ok {
			run.step = &s
			runs = append(runs, run)
		}
	}
	for _, target := range r.make.targets() {
		if run, ok := testRunOf(r.make.expand("make "+target), environment{}); ok {
			runs = append(runs, run)
		}
	}
	return runs
}

// testRunOf looks for TF_ACC, which the plugin libraries need, beside a test command.
func testRunOf(script string, env environment) (run testRun, ok bool) {
	commands := testCommand().FindAllStringSubmatchIndex(script, -1)
	isAcceptance := env["TF_ACC"] != "" || setsAcceptance().MatchString(script)
	if len(commands) == 0 || !isAcceptance || sweeper().MatchString(script) {
		return testRun{}, false
	}
	last := commands[len(commands)-1]
	run.env = maps.Clone(env)
	for line := range strings.Lines(script[:last[0]]) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "export ") || makeCommand().MatchString(line) {
			run.assign(line)
		}
	}
	run.assign(script[last[2]:last[3]])
	run.arguments = shellWords(script[last[4]:last[5]])
	if end := slices.IndexFunc(run.arguments, endsCommand().MatchString); end >= 0 {
		run.arguments = run.arguments[:end]
	}
	return run, true
}

// assign takes the variables to which a command gives a plain value.
func (run testRun) assign(command string) {
	for _, word := range shellWords(command) {
		match := assignment().FindStringSubmatch(word)
		if match != nil && !strings.ContainsAny(match[2], "$`") {
			run.env[match[1]] = match[2]
		}
	}
}

func (run testRun) where() string { return fmt.Sprintf("%s:%d", run.step.flow.file, run.step.Run.Line) }

// credentials lists the variables that GitHub fills with one.
func (run testRun) credentials() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(run.env)) {
		value := run.env[name]
		if isExpression(value) && secret.NamesCredential(name) && !isGitHubsToken(value) {
			names = append(names, name)
		}
	}
	return names
}

func isGitHubsToken(expression string) bool {
	return strings.Contains(strings.ToLower(expression), "github.token") ||
		strings.Contains(expression, "secrets.GITHUB_TOKEN")
}

// tapeMode is what a run tells its tests to do with their cassettes. Of two, the later one here counts.
type tapeMode uint8

const (
	unsaid tapeMode = iota
	replaying
	// bypassing calls the API, and leaves the cassettes alone.
	bypassing
	recording
)

func (run testRun) mode() (mode tapeMode) {
	for name, value := range run.env {
		mode = max(mode, modeOf(name, value))
	}
	for _, f := range flagsOf(run.arguments) {
		mode = max(mode, f.mode())
	}
	return mode
}

var (
	// recordWords name a switch that records, and tapeWords one that has the cassettes used.
	recordWords = naming.NewWordList(`record rerecord recording update overwrite`)
	tapeWords   = naming.NewWordList(`recordings recorder cassette cassettes vcr replay playback fixture fixtures`)
	isOn        = lazy.Regexp(`(?i)^(?:1|true|yes|on)$`)
	isOff       = lazy.Regexp(`(?i)^(?:0|false|no|off)$`)
	saysReplay  = lazy.Regexp(`(?i)^(?:re)?play[\w-]*$`)
	saysRecord  = lazy.Regexp(`(?i)^(?:(?:re-?)?record[\w-]*|all|once|new[\w-]*)$`)
	saysBypass  = lazy.Regexp(`(?i)^(?:none|live|disabled?|pass-?through)$`)
)

// modeOf reads one variable or flag.
func modeOf(name, value string) tapeMode {
	isAboutTapes := tapeWords.In(name) || strings.Contains(strings.ToLower(name), "record")
	switch {
	case saysReplay().MatchString(value):
		return replaying
	case !isAboutTapes:
		return unsaid
	case saysRecord().MatchString(value):
		return recording
	case saysBypass().MatchString(value):
		return bypassing
	case isOn().MatchString(value) && recordWords.In(name):
		return recording
	case isOff().MatchString(value) && !recordWords.In(name):
		return bypassing
	case isOn().MatchString(value) || isOff().MatchString(value):
		return replaying
	}
	return unsaid
}

// testFlag is one argument of `go test`, with its value. A package has no name.
type testFlag struct{ name, value string }

// flagsWithValues are those of go's whose value may be the next argument.
var flagsWithValues = strings.Fields(`run skip tags timeout parallel p count coverprofile covermode coverpkg ldflags
	gcflags mod vet shuffle cpu o C`)

func flagsOf(arguments []string) (flags []testFlag) {
	for i := 0; i < len(arguments); i++ {
		if !strings.HasPrefix(arguments[i], "-") {
			flags = append(flags, testFlag{value: arguments[i]})
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arguments[i], "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		isFollowed := i+1 < len(arguments) && (slices.Contains(flagsWithValues, name) || isBareWord(arguments[i+1]))
		switch {
		case hasValue:
		case isFollowed:
			i++
			value = arguments[i]
		default:
			value = "true"
		}
		flags = append(flags, testFlag{name: name, value: value})
	}
	return flags
}

// isBareWord reports whether an argument can be neither a flag nor a package.
func isBareWord(argument string) bool {
	return !strings.HasPrefix(argument, "-") && !strings.ContainsAny(argument, "./$")
}

func (f testFlag) mode() tapeMode {
	if slices.Contains(flagsWithValues, f.name) {
		return unsaid
	}
	// A flag such as -cassettes may as well write them as use them.
	isAmbiguous := tapeWords.In(f.name) && !strings.Contains(f.name, "play") && isOn().MatchString(f.value)
	if isAmbiguous {
		return recording
	}
	return modeOf(f.name, f.value)
}
