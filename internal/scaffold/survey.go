package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/stream"
)

// plan is what the templates are filled from. Its probes are in order of how well they see upstream.
type plan struct {
	Config, Source string
	Minute         int

	Refreshes  []refreshProbe
	Acceptance *acceptanceProbe
	Models     []modelProbe
	Lists      *listProbes
	Releases   []releaseProbe
	Committed  []filesProbe

	// passedOver says what was found, and could not be made a probe.
	passedOver []string
	names      map[string]bool
}

// repository is the files that a survey looks at.
type repository struct {
	files  []string
	module providerModule
	flows  []workflow
	// ownSettings are those of the module's provider.
	ownSettings func() settings
	observer    *observe.Observer
	progress    func(string)
}

func survey(ctx context.Context, progress func(string)) (*plan, error) {
	reading := config.Defaults()
	reading.Timeout = config.Duration(downloadTimeout)
	r := &repository{observer: observe.New(reading, nil), progress: progress}
	defer r.observer.Close()
	progress("looking through the repository")
	if err := probe.Walk(".", func(name string) { r.files = append(r.files, name) }); err != nil {
		return nil, err
	}
	p := &plan{names: map[string]bool{}}
	r.module = findModule()
	r.flows = p.readWorkflows()
	p.Source = r.module.dir
	r.ownSettings = sync.OnceValue(r.findSettings)

	found, err := observe.Discover(".", committedFormats()...)
	if err != nil {
		return nil, err
	}
	recorded := p.addCommitted(ctx, r, found)
	p.addEstates(ctx, r)
	p.addOwnReads(r)
	p.addAcceptance(r, recorded.hosts())
	p.addModels(ctx, r)
	if !slices.ContainsFunc(p.Refreshes, func(probe refreshProbe) bool { return probe.Off == "" }) {
		p.addLists(r, recorded)
	}
	return p, ctx.Err()
}

func (p *plan) passOver(format string, args ...any) {
	p.passedOver = append(p.passedOver, fmt.Sprintf(format, args...))
}

var (
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
	fillerWords = []string{"internal", "services", "service", "testdata", "fixtures", "cassettes", "test", "tests", "pkg", "cmd"}
)

// name makes a probe's name, unique so far, out of a path.
func (p *plan) name(from, fallback string) string {
	const mostWords = 6
	words := slices.DeleteFunc(notInName.Split(strings.ToLower(from), -1), func(word string) bool { return word == "" || slices.Contains(fillerWords, word) })
	base := cmp.Or(strings.Join(words[max(0, len(words)-mostWords):], "-"), fallback)
	name := base
	for n := 2; p.names[name]; n++ {
		name = fmt.Sprint(base, "-", n)
	}
	p.names[name] = true
	return name
}

var fixtureFolder = regexp.MustCompile(`(?i)(?:^|[/\\])(?:test[-_]?data|(?:test[-_]?)?fixtures?|tests?|examples?)[/\\]`)

// isFixture reports whether a file is there for a test or an example, and so describes nothing real.
func isFixture(name string) bool { return fixtureFolder.MatchString(name) }

// readText returns nothing for a file that cannot be read, which then is no evidence.
func readText(name string) string {
	data, _ := stream.ReadFile(name, 64*stream.MiB)
	return string(data)
}
