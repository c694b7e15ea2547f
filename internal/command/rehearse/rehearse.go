package rehearse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/judge"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/trial"
)

const probeName = "rehearse"

// mostNamed is how many resources a message names before it counts the rest.
const mostNamed = 5

// Options are what the user asked for.
type Options struct {
	// Provider is a binary or NAMESPACE/TYPE@VERSION.
	Provider string
	// Target is a root module, a Pulumi project, or a state file.
	Target string
	// PlanArgs are further arguments for the plans of a root module.
	PlanArgs []string
	// Repeat is how many times each resource is upgraded.
	Repeat int
}

// Run rehearses the upgrade on a root module or a state file.
func Run(ctx context.Context, observer *observe.Observer, options Options) *report.Report {
	if !disk.IsDir(options.Target) {
		return runOnState(ctx, observer, options)
	}
	r, err := runOnFolder(ctx, observer, options)
	if err != nil {
		r = &report.Report{}
		r.Fail("", err)
	}
	finding.Sort(r.Findings)
	lockFile := filepath.Join(options.Target, tfconfig.LockFileName)
	judge.Locate(r, "", cmp.Or(pulumi.ProjectFile(options.Target), lockFile))
	return r
}

// runOnState upgrades each of the provider's own instances.
func runOnState(ctx context.Context, observer *observe.Observer, options Options) *report.Report {
	r := &report.Report{}
	instances, err := observer.Instances(ctx, options.Target)
	if err != nil {
		r.Fail("", err)
		return r
	}
	if len(instances) > 0 && instances[0].Exported != nil {
		r.Fail("", fmt.Errorf("%s is a stack's export, and Pulumi has no upgrade of a state alone; "+
			"name the project's folder instead", options.Target))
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
	var needingClient []string
	for _, call := range calls {
		observer.Progress(fmt.Sprintf("upgrading resource %d of %d", done+1, len(calls)))
		findings, err := rehearsal.Upgrade(ctx, probeName, call, options.Repeat)
		if errors.Is(err, trial.ErrNeedsClient) {
			needingClient = append(needingClient, call.Address)
			continue
		}
		if err != nil {
			r.Fail(probeName, err)
			break
		}
		r.Findings = append(r.Findings, findings...)
		done++
	}
	if len(needingClient) > 0 {
		r.Fail(probeName, fmt.Errorf("%s could not be rehearsed, since %w; name the root module's folder instead",
			phrase.Few(needingClient, mostNamed), trial.ErrNeedsClient))
	}
	r.Probes = []report.Probe{{Name: probeName, Contracts: done}}
	r.Notices = []string{fmt.Sprintf("rehearsed %s %s; left out %d of other providers, or data sources",
		phrase.Plural(done, "resource"), phrase.Plural(options.Repeat, "time"), len(instances)-len(calls))}
	finding.Sort(r.Findings)
	judge.Locate(r, "", options.Target)
	return r
}
