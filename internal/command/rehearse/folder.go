package rehearse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// runOnFolder plans a root module or a stack with its present provider and then with the new one, on the real API.
func runOnFolder(ctx context.Context, observer *observe.Observer, options Options) (*report.Report, error) {
	if options.Repeat > 1 {
		return nil, errors.New("--repeat is for a state file; a folder is planned once with each release")
	}
	p := planProbeOf(observer.Config, options)
	folder := observer.Project(p)
	providers, err := observer.InstalledProviders(ctx, p)
	if err != nil {
		return nil, err
	}
	upgraded, err := observer.Release(ctx, p, options.Provider)
	if err != nil {
		return nil, err
	}
	upgraded.Dir = folder.Dir
	address, err := addressOf(ctx, upgraded, providers, folder.Dir)
	if err != nil {
		return nil, err
	}
	present := providers[address]
	if present.Release != "" && present.Release == upgraded.Release {
		return nil, fmt.Errorf("%s already has %s; rehearse before you upgrade it", folder.Dir, present.Label())
	}

	request := project.Request{Open: direct(folder.Env)}
	plan := func(located *observe.Provider) (*project.Planned, error) {
		observer.Progress("planning with " + located.Label())
		providers[address] = located
		request.Plugins = observe.PluginsOf(providers)
		return folder.Plan(ctx, request)
	}
	c := &comparison{env: folder.Env}
	c.before, err = plan(present)
	if err != nil {
		return nil, err
	}
	// An error about an argument that is gone has a word which only the present release knows.
	request.Words = append(request.Words, present.Vocabulary())
	c.after, err = plan(upgraded)
	if err == nil && c.hasNewError() {
		// A passing fault of the API must not be blamed on the release.
		c.after, err = plan(upgraded)
	}
	if err != nil {
		return nil, err
	}
	c.subject = schema.ProviderSort.Of(upgraded.Description().Name())
	r := c.report()
	r.Notices = append(r.Notices, fmt.Sprintf("%s %s with %s, and then with %s",
		c.engine().Say("planned"), options.Target, present.Label(), upgraded.Label()))
	for _, f := range r.Findings {
		f.Providers = []string{upgraded.Label()}
		if present.Release != "" && upgraded.Release != "" {
			f.Upgrade = present.Release + " to " + upgraded.Release
		}
	}
	return r, nil
}

// planProbeOf returns the configured probe of a folder, whose arguments and variables apply; or else a plain one.
func planProbeOf(c *config.Config, options Options) *config.Probe {
	dir := disk.Resolve(".", options.Target)
	p := config.Probe{Plan: &config.Plan{Dir: dir}}
	for _, configured := range c.Probes {
		if configured.Plan != nil && configured.Unset == nil && disk.Resolve(c.Dir(), configured.Plan.Dir) == dir {
			p = configured
			p.Plan = new(*configured.Plan)
			break
		}
	}
	if len(options.PlanArgs) > 0 {
		p.Plan.Args = options.PlanArgs
	}
	return &p
}

// direct lets each provider reach its API as it does under the CLI.
func direct(env process.Environment) provider.OpenTranscript {
	return func(_ provider.Plugin, _ string, config jsontext.Value) (*provider.Transcript, error) {
		return &provider.Transcript{Settings: provider.Settings{Config: config, Inherited: env}}, nil
	}
}

// addressOf finds the installed provider that a new one is a release of.
func addressOf(
	ctx context.Context, upgraded *observe.Provider, installed map[string]*observe.Provider, dir string,
) (string, error) {
	addresses := slices.Sorted(maps.Keys(installed))
	named := func(name string) int {
		return slices.IndexFunc(addresses, func(address string) bool { return strings.HasSuffix("/"+address, "/"+name) })
	}
	for _, name := range []string{upgraded.Name, path.Base(upgraded.Name)} {
		if i := named(name); i >= 0 {
			return addresses[i], nil
		}
	}
	// A binary may have any name, but its types have the provider's.
	if err := upgraded.Acquaint(ctx); err != nil {
		return "", err
	}
	name := upgraded.Description().Name()
	if i := named(name); i >= 0 {
		return addresses[i], nil
	}
	return "", fmt.Errorf("%s does not use the provider %s; it has %s", dir, name, strings.Join(addresses, ", "))
}
