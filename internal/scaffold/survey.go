package scaffold

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/support/git"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// repository is the files that a survey looks at.
type repository struct {
	files  []string
	module providerModule
	flows  []workflow
	make   makefile
	// ownSettings are those of the module's provider.
	ownSettings func() settings
	observer    *observe.Observer
	progress    func(string)
}

func survey(ctx context.Context, progress func(string)) (*proposal, error) {
	reading := config.Defaults()
	reading.Timeout = config.Duration(downloadTimeout)
	r := &repository{observer: observe.New(reading, nil), progress: progress}
	defer r.observer.Close()
	progress("looking through the repository")
	if err := probe.Walk(".", func(name string) { r.files = append(r.files, name) }); err != nil {
		return nil, err
	}
	p := &proposal{names: map[string]bool{}}
	projects := p.readProjects(r.files)
	if module := findModule(r.goFiles()); !module.isProgram(projects) {
		r.module = module
	}
	r.make = readMakefile()
	r.flows = p.readWorkflows()
	p.Source = r.module.dir
	r.ownSettings = sync.OnceValue(r.findSettings)

	found, err := observe.Discover(".", committedFormats()...)
	if err != nil {
		return nil, err
	}
	p.addCommitted(ctx, r, found)
	p.addFolders(ctx, r)
	p.addStacks(ctx, r, projects)
	p.addTests(r, cassettesAmong(found))
	p.addOwnReads(r)
	p.addModels(ctx, r)
	return p, ctx.Err()
}

var fixtureFolder = lazy.Regexp(
	`(?i)(?:^|[/\\])(?:test[-_]?data|(?:test[-_]?)?fixtures?|tests?|examples?)[/\\]`)

// isFixture reports whether a file is there for a test or an example, and so describes nothing real.
func isFixture(name string) bool { return fixtureFolder().MatchString(name) }

// readText returns nothing for a file that cannot be read, which then is no evidence.
func readText(name string) string {
	data, _ := stream.ReadFile(name, 64*stream.MiB)
	return string(data)
}

// ignores reports whether git leaves a file out, so that a workflow will not have it.
func (*repository) ignores(ctx context.Context, name string) bool {
	return git.Repository{Dir: ".", Env: config.Defaults().Environment(nil)}.Ignores(ctx, name)
}

func (r *repository) goFiles() []string {
	return slices.DeleteFunc(slices.Clone(r.files), func(name string) bool { return filepath.Ext(name) != ".go" })
}
