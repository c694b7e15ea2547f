package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// proposal is what the templates are filled from. Its probes are in order of how well they see upstream.
type proposal struct {
	Config, Source string
	Minute         int

	Plans      []planProbe
	Refreshes  []refreshProbe
	Acceptance *acceptanceProbe
	Models     []modelProbe
	Lists      *listProbes
	Releases   []releaseProbe
	Committed  []filesProbe

	// Setups are the root modules that the workflow initialises, and uninitialised those that the user must too.
	Setups, uninitialised []setup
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
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// fillerWords are in most paths, and so tell no probe from another.
	fillerWords = []string{
		"internal", "services", "service", "testdata", "fixtures", "cassettes", "test", "tests", "pkg", "cmd",
	}
)

// name makes a probe's name, unique so far, out of a path.
func (p *proposal) name(from, fallback string) string {
	const mostWords = 6
	isFiller := func(word string) bool { return word == "" || slices.Contains(fillerWords, word) }
	words := slices.DeleteFunc(notInName.Split(strings.ToLower(from), -1), isFiller)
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
	if p.Lists != nil {
		all.add(p.Lists.settings)
	}
	return all
}

// HasLiveProbe reports whether any probe could see upstream, once it is set up.
func (p *proposal) HasLiveProbe() bool {
	return len(p.Plans)+len(p.Refreshes)+len(p.Models) > 0 || p.Lists != nil || p.Acceptance != nil
}
