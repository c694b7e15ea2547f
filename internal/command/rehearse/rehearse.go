package rehearse

import (
	"context"
	"errors"
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/trial"
)

const probeName = "rehearse"

// Options are what the user asked for.
type Options struct {
	// Provider is a binary or NAMESPACE/TYPE@VERSION.
	Provider  string
	StateFile string
	// Repeat is how many times each resource is upgraded.
	Repeat int
}

// Run upgrades each of the provider's own instances.
func Run(ctx context.Context, observer *observe.Observer, options Options) *report.Report {
	r := &report.Report{}
	instances, err := observer.Instances(ctx, options.StateFile)
	if err != nil {
		r.Fail("", err)
		return r
	}
	observer.Progress("starting the provider")
	// Whatever is no address is run as a binary, since the user named it as one.
	spec, _ := probe.ProviderFor(options.Provider)
	located, err := observer.Provider(ctx, spec, 0)
	if err != nil {
		r.Fail("", err)
		return r
	}
	located.Dir = "" // it has no business in the user's folder
	rehearsal, err := trial.StartRehearsal(ctx, located.Plugin)
	if err != nil {
		r.Fail(probeName, err)
		return r
	}
	defer rehearsal.Close()

	var calls []*provider.Call
	for _, instance := range instances {
		if instance.Sort == schema.ResourceSort && located.Owns(instance, located.Name) {
			calls = append(calls, located.CallFor(provider.Upgrade, instance))
		}
	}
	if len(calls) == 0 {
		r.Fail(probeName, errors.New("the state holds no resource of this provider, so nothing was rehearsed; "+
			"check both arguments"))
		return r
	}
	done := 0
	for _, call := range calls {
		observer.Progress(fmt.Sprintf("upgrading resource %d of %d", done+1, len(calls)))
		findings, err := rehearsal.Upgrade(ctx, probeName, call, options.Repeat)
		if err != nil {
			r.Fail(probeName, err)
			break
		}
		r.Findings = append(r.Findings, findings...)
		done++
	}
	r.Probes = []report.Probe{{Name: probeName, Contracts: done}}
	r.Notices = []string{fmt.Sprintf("rehearsed %s %s; left out %d of other providers, or data sources",
		phrase.Plural(done, "resource"), phrase.Plural(options.Repeat, "time"), len(instances)-len(calls))}
	finding.Sort(r.Findings)
	judge.Locate(r, "", options.StateFile)
	return r
}
