package stack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/support/process"
)

// Plan implements project.Project.
func (s Stack) Plan(ctx context.Context, request project.Request) (*project.Planned, error) {
	stored, err := s.export(ctx)
	if err != nil {
		return nil, err
	}
	planned := &project.Planned{Changes: map[string]project.Change{}}
	planned.Stored, _ = state.Instances(bytes.NewReader(stored.text)) // a newer export still has its resources read
	relays, err := s.startRelays(ctx, stored, request)
	if err == nil {
		err = s.refresh(ctx, relays)
	}
	for _, relay := range relays {
		planned.Transcripts = append(planned.Transcripts, relay.Close()...)
	}
	if f, hasRun := errors.AsType[failed](err); hasRun {
		planned.Failed = true
		planned.Errors = []project.Diagnostic{f.Diagnostic}
	} else if err != nil {
		return nil, err
	}
	conclude(planned, stored)
	return planned, nil
}

// startRelays returns those that did start, beside the error of any other.
func (s Stack) startRelays(ctx context.Context, stored export, request project.Request) ([]*pulumi.Relay, error) {
	releases, err := releasesOf(stored, request)
	if err != nil {
		return nil, err
	}
	options := pulumi.RelayOptions{Env: s.Env, Open: request.Open, Complete: stored.completer()}
	return relay.StartEach(releases, func(ofPlugin []pulumi.Release) (*pulumi.Relay, error) {
		own := options
		own.Releases = ofPlugin
		return pulumi.StartRelay(ctx, own)
	})
}

// releasesOf returns those of each plugin, the latest first. They have learnt what the export shows of them.
func releasesOf(stored export, request project.Request) ([][]pulumi.Release, error) {
	wanted := stored.plugins()
	byName := map[string][]pulumi.Release{}
	for _, address := range slices.Sorted(maps.Keys(wanted)) {
		plugin, isOwn := request.Plugins[address].(*pulumi.Plugin)
		if !isOwn {
			return nil, fmt.Errorf("%s needs a plugin of Pulumi's, whose name starts with %s", address, pulumi.BinaryPrefix)
		}
		name := wanted[address].Name
		release := pulumi.Release{Plugin: plugin, Address: address, Version: wanted[address].Version}
		byName[name] = append(byName[name], release)
		for _, r := range stored.resources {
			if r.IsRead() && r.Package() == name && !r.HasEncryptedCode() {
				plugin.Learn(r.Read())
			}
		}
	}
	return slices.Collect(maps.Values(byName)), nil
}

// completer finds a resource by its URN and its id, since the old half of a replacement has the same URN.
func (e export) completer() func(*provider.Call) {
	byName := map[[2]string]pulumi.Resource{}
	for _, r := range e.resources {
		byName[[2]string{r.URN, r.ID}] = r
	}
	return func(call *provider.Call) { byName[[2]string{call.Address, call.Stored.ID}].Complete(call) }
}

func (s Stack) refresh(ctx context.Context, relays []*pulumi.Relay) error {
	var attachments []string
	for _, relay := range relays {
		attachments = append(attachments, relay.Attachment())
	}
	env := process.Environment{pulumi.AttachVariable: strings.Join(attachments, ",")}
	// These flags come last, so that they win over the user's.
	_, err := s.run(ctx, env, s.onStack(slices.Concat([]string{"refresh"}, s.Args, []string{"--preview-only"})...)...)
	return err
}

// conclude holds what the relays have heard against the stack.
func conclude(p *project.Planned, stored export) {
	wasRead := map[string]bool{}
	for _, transcript := range p.Transcripts {
		for _, made := range transcript.Calls {
			wasRead[made.Call.Address] = true
			if action := actionOf(made); action != "" {
				p.Changes[made.Call.Address] = project.Change{Action: action}
			}
		}
		transcript.Calls = slices.DeleteFunc(transcript.Calls, func(made *provider.Made) bool {
			return made.Outcome.Status == provider.Gone && stored.isDeleted(made.Call)
		})
	}
	p.Sort()
	for _, r := range stored.resources {
		if p.Failed && r.IsRead() && !wasRead[r.URN] {
			p.Unread = append(p.Unread, r.URN)
		}
	}
}

// isDeleted reports whether a call is about a resource that is only waiting to be deleted, and so may well be gone.
func (e export) isDeleted(call *provider.Call) bool {
	return slices.ContainsFunc(e.resources, func(r pulumi.Resource) bool {
		return r.IsDeleted && r.URN == call.Address && r.ID == call.Stored.ID
	})
}

// actionOf returns what the preview after the refresh would do, or "".
func actionOf(made *provider.Made) project.Action {
	plan := made.Outcome.Plan
	switch {
	case made.Outcome.Status == provider.Gone && !made.Call.IsLeaving:
		return project.Create
	case plan == nil || plan.IsEmpty():
		return ""
	case len(plan.Forcing) > 0:
		return project.Replace
	}
	return project.Update
}
