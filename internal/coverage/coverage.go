package coverage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/monitor"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/phrase"
)

// counter is the work of Run.
type counter struct {
	observer *observe.Observer
	judge    *judge.Judge
	probes   []*config.Probe
	report   *report.Report
	watchers watchers
}

// Run says which of the provider's types and read calls the snapshots of some probes cover.
func Run(ctx context.Context, observer *observe.Observer, j *judge.Judge, selection monitor.Selection) *report.Report {
	r := &report.Report{Notices: slices.Clone(selection.PassedOver)}
	c := &counter{observer: observer, judge: j, probes: selection.Probes, report: r}
	c.loadSnapshots()
	hasSource := observer.Config.Source != ""
	var code source.Inventory
	if hasSource {
		code = c.inventory(ctx)
	}
	types, from := c.providerTypes(ctx, code.Types)

	coverage := &report.Coverage{}
	if len(code.Calls) > 0 {
		coverage.Calls = c.watchers.calls(code.Calls, types)
	}
	if len(types) > 0 {
		coverage.Types = c.watchers.types(types.Names(), from, coverage.Calls)
		coverage.Operations = c.watchers.addOperations(coverage.Types, types)
	}
	switch {
	case coverage.Types == nil && coverage.Calls == nil:
		if len(r.Errors) == 0 {
			r.Fail("", errors.New("nothing says what the provider has, so there is nothing to count; "+
				"set `source` to its Go module, or add a `refresh` or `terraform` probe"))
		}
		return r
	case !hasSource:
		r.Notices = append(r.Notices, "only probes that run a provider count here; with `source`, "+
			"read calls are counted too, and the types that other probes cover")
	case coverage.Types == nil:
		r.Notices = append(r.Notices, "the source was not seen to declare a resource; "+
			"add a `refresh` or `terraform` probe to have its types counted")
	}
	r.Coverage = coverage
	return r
}

func (c *counter) loadSnapshots() {
	c.watchers = watchers{
		answers: map[string]*schema.Set{}, schemas: map[string]*schema.Set{}, upstream: map[string]bool{},
	}
	isLocal := func(name string) bool { return !probe.IsURL(name) }
	for _, p := range c.probes {
		set, err := c.observer.Store().Load(p.Name)
		switch {
		case err != nil:
			c.report.Fail(p.Name, err)
		case set.Kind == schema.Responses || set.Kind.IsModel():
			c.watchers.answers[p.Name] = set
			hasCassettes := p.Traffic != nil && len(p.Traffic.Cassettes) > 0
			c.watchers.upstream[p.Name] = !hasCassettes && !slices.ContainsFunc(p.Files, isLocal)
		case set.Kind == schema.TerraformProvider && p.Terraform != nil:
			c.watchers.schemas[p.Name] = set
		}
	}
}

func (c *counter) inventory(ctx context.Context) source.Inventory {
	code, err := c.judge.Source(c.observer.Config.Source).Inventory(ctx, c.watchers.answers)
	if err == nil && len(code.Calls) == 0 {
		err = errors.New("no code in the source was seen to read a response, so no call was counted; " +
			"name the folder with the provider's go.mod")
	}
	c.report.Fail("", err)
	if code.Unfinished > 0 {
		c.report.Notices = append(c.report.Notices, fmt.Sprintf("the analysis gave up on %s, so some read calls may be "+
			"missing", phrase.Plural(code.Unfinished, "entry point")))
	}
	return code
}

// providerTypes prefers the schema of a provider that is run, then that of
// a terraform probe, and then what the source declares. from says which it was.
func (c *counter) providerTypes(ctx context.Context, inSource finding.Readers) (types finding.Readers, from string) {
	types, probes := c.typesOfRunProviders(ctx)
	if len(probes) == 0 {
		types, probes = c.watchers.typesOfSchemas(inSource)
	}
	if len(probes) == 0 {
		return inSource, "the source"
	}
	return types.Sorted(), "the provider of probe " + strings.Join(probes, ", ")
}

func (c *counter) typesOfRunProviders(ctx context.Context) (types finding.Readers, probes []string) {
	asked := map[config.Terraform]bool{}
	for _, p := range c.probes {
		for _, spec := range c.providersOf(ctx, p) {
			if asked[spec] {
				continue
			}
			asked[spec] = true
			c.observer.Progress("reading the provider's schema")
			seen := c.observer.Schema(ctx, spec, p.Timeout)
			if len(seen.Errors) > 0 && errors.Is(seen.Errors[0], observe.ErrNoSchema) {
				c.report.Notices = append(c.report.Notices, filepath.Base(spec.Binary)+" has no schema, "+
					"so only those of its types count that a probe has seen")
				types = append(types, c.watchers.typesSeenBy(p.Name)...)
				probes = append(probes, p.Name)
				continue
			}
			c.report.Fail(p.Name, seen.Errors...)
			if len(seen.Sets) > 0 {
				types = append(types, typesIn(seen.Sets[0])...)
				probes = append(probes, p.Name)
			}
		}
	}
	return collect.Distinct(types), collect.Distinct(probes)
}

// providersOf returns those that a probe runs.
func (c *counter) providersOf(ctx context.Context, p *config.Probe) []config.Terraform {
	switch {
	case p.NamedProvider() != nil:
		return []config.Terraform{c.observer.Config.ResolveProvider(*p.NamedProvider())}
	case p.Plan == nil:
		return nil
	}
	installed, err := c.observer.Project(p).Providers(ctx)
	c.report.Fail(p.Name, err)
	var specs []config.Terraform
	for _, address := range slices.Sorted(maps.Keys(installed)) {
		specs = append(specs, config.Terraform{Binary: installed[address].Binary})
	}
	return specs
}
