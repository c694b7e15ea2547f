package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// proposal is what the templates are filled from. Its probes are in order of how well they see upstream.
type proposal struct {
	Config, Source string
	Minute         int

	Plans     []planProbe
	Refreshes []refreshProbe
	Tests     []testsProbe
	Models    []modelProbe
	Releases  []releaseProbe
	Committed []filesProbe

	// TestsCLI is the one that the tests run. Server is set if the scheduled workflow starts one for them.
	TestsCLI string
	Server   *serverJob
	// Setups are the root modules that the workflow initialises, and uninitialised those that the user must too.
	Setups, uninitialised []setup
	// Projects are those of Pulumi that the workflow installs.
	Projects []projectSetup
	// advice says what else the user must see to.
	advice []string
	// passedOver says what was found, and could not be made a probe.
	passedOver []string
	// names are those that probes have so far.
	names map[string]bool
}

func (p *proposal) passOver(format string, args ...any) {
	p.passedOver = append(p.passedOver, fmt.Sprintf(format, args...))
}

var (
	notInName = lazy.Regexp(`[^a-z0-9]+`)
	// fillerWords are in most paths, and so tell no probe from another.
	fillerWords = []string{
		"internal", "services", "service", "testdata", "fixtures", "cassettes", "test", "tests", "pkg", "cmd",
	}
)

// name makes a probe's name, unique so far, out of a path.
func (p *proposal) name(from, fallback string) string {
	const mostWords = 6
	isFiller := func(word string) bool { return word == "" || slices.Contains(fillerWords, word) }
	words := slices.DeleteFunc(notInName().Split(strings.ToLower(from), -1), isFiller)
	base := cmp.Or(strings.Join(words[max(0, len(words)-mostWords):], "-"), fallback)
	name := base
	for n := 2; p.names[name]; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	p.names[name] = true
	return name
}

// Settings gathers what the scheduled workflow must pass to its probes.
func (p *proposal) Settings() (all settings) {
	for _, probe := range p.Plans {
		all.add(probe.settings)
	}
	for _, probe := range p.Refreshes {
		all.add(probe.settings)
	}
	if p.Server != nil {
		isServers := func(name string) bool { return p.Server.Env[name] != "" }
		all.Secrets = slices.DeleteFunc(all.Secrets, isServers)
		all.Variables = slices.DeleteFunc(all.Variables, isServers)
	}
	return all
}

// HasLiveProbe reports whether any probe could see upstream, once it is set up.
func (p *proposal) HasLiveProbe() bool {
	isLive := func(probe testsProbe) bool { return probe.Answers != fromCassettes }
	return len(p.Plans)+len(p.Refreshes)+len(p.Models) > 0 || slices.ContainsFunc(p.Tests, isLive)
}

// TestsOn returns the probe whose tests get their answers from there, or nil.
func (p *proposal) TestsOn(source answers) *testsProbe {
	for i := range p.Tests {
		if p.Tests[i].Answers == source {
			return &p.Tests[i]
		}
	}
	return nil
}

// RunsTests reports whether the scheduled workflow does.
func (p *proposal) RunsTests() bool { return p.Server != nil || p.TestsOn(fromCassettes) != nil }
