// Package rehearse sends stored resources through a provider's state upgrade,
// as the first plan after an upgrade would, and writes nothing.
package rehearse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/phrase"
)

const probeName = "rehearse"

// Rehearsal is one provider, and how to try it.
type Rehearsal struct {
	Binary string
	// Source is the provider's address or type, if that is known.
	Source   string
	Repeat   int
	Timeout  time.Duration
	Progress func(status string)

	running    *terraform.Provider
	declared   *tfjson.ProviderSchema
	vocabulary *secret.Vocabulary
}

// fault is one way in which an upgrade went wrong.
type fault struct {
	rule finding.RuleID
	text string
	site terraform.Frame
}

// Run upgrades each of the provider's own instances Repeat times.
func (h *Rehearsal) Run(ctx context.Context, instances []state.Instance) *report.Report {
	r := &report.Report{}
	defer h.stop()
	if err := h.ensureRunning(ctx); err != nil {
		r.Fail(probeName, err)
		return r
	}
	own := slices.DeleteFunc(slices.Clone(instances), func(instance state.Instance) bool { return !h.owns(instance) })
	if len(own) == 0 {
		r.Fail(probeName, errors.New("the state holds no resource of this provider, so nothing was rehearsed; check both arguments"))
		return r
	}
	r.Probes = []report.Probe{{Name: probeName}}
	for i, instance := range own {
		h.Progress(fmt.Sprintf("upgrading resource %d of %d", i+1, len(own)))
		findings, err := h.rehearse(ctx, instance)
		r.Findings = append(r.Findings, findings...)
		if err != nil {
			r.Fail(probeName, err)
			break
		}
		r.Probes[0].Contracts++
	}
	r.Notices = []string{fmt.Sprintf("rehearsed %s %s; left out %d of other providers, or data sources",
		phrase.Plural(r.Probes[0].Contracts, "resource"), phrase.Plural(h.Repeat, "time"), len(instances)-len(own))}
	finding.Sort(r.Findings)
	return r
}

func (h *Rehearsal) owns(instance state.Instance) bool {
	return instance.Sort == schema.ResourceSort &&
		(h.declared.ResourceSchemas[instance.Type] != nil || instance.Provider == path.Base(cmp.Or(h.Source, terraform.TypeOf(h.declared))))
}

// ensureRunning asks for the schema first, as Terraform does, because some
// providers only set themselves up then.
func (h *Rehearsal) ensureRunning(ctx context.Context) (err error) {
	if h.running != nil {
		return nil
	}
	h.running, err = terraform.Start(ctx, h.Binary, terraform.Options{Timeout: h.Timeout})
	if err == nil {
		h.declared, err = h.running.Schema(ctx)
	}
	if err == nil && h.vocabulary == nil {
		h.vocabulary = h.running.Vocabulary(h.declared)
	}
	return err
}

func (h *Rehearsal) stop() {
	if h.running != nil {
		h.running.Close()
		h.running = nil
	}
}

func (h *Rehearsal) rehearse(ctx context.Context, instance state.Instance) ([]*finding.Finding, error) {
	counts := map[fault]int{}
	for range h.Repeat {
		faults, err := h.upgrade(ctx, instance)
		if err != nil {
			return nil, err
		}
		for _, f := range slices.Compact(faults) {
			counts[f]++
		}
	}
	var findings []*finding.Finding
	for f, count := range counts {
		findings = append(findings, f.finding(instance, finding.Rate{Count: count, Total: h.Repeat, Unit: "calls"}))
	}
	return findings, nil
}

func (h *Rehearsal) upgrade(ctx context.Context, instance state.Instance) ([]fault, error) {
	declared := h.declared.ResourceSchemas[instance.Type]
	switch {
	case declared == nil:
		return []fault{{rule: rules.ResourceRemoved, text: "is of a type that this provider no longer has"}}, nil
	case int64(declared.Version) < instance.SchemaVersion:
		// Terraform refuses this without asking the provider.
		return []fault{{rule: rules.UpgradeFailed, text: fmt.Sprintf("has schema version %d, which is newer than this provider's %d", instance.SchemaVersion, declared.Version)}}, nil
	}
	if err := h.ensureRunning(ctx); err != nil {
		return nil, err
	}
	diagnostics, err := h.running.Upgrade(ctx, terraform.StoredState{Type: instance.Type, Version: instance.SchemaVersion, JSON: instance.Stored(declared.Block), Flat: instance.Flat})
	if ctx.Err() != nil {
		return nil, errors.New("interrupted before it finished")
	}
	if crash, ok := errors.AsType[*terraform.Crash](err); ok {
		h.stop()
		if crash.Panic == "" {
			return []fault{{rule: rules.UpgradeDisconnected, text: "was not upgraded: " + crash.Cause}}, nil
		}
		return []fault{{rules.UpgradePanicked, "crashed the provider with " + h.scrub(crash.Panic, instance), crash.Frame}}, nil
	}
	if err != nil {
		diagnostics = []terraform.Diagnostic{{Text: err.Error()}}
	}
	var faults []fault
	for _, diagnostic := range diagnostics {
		if text := h.scrub(diagnostic.Text, instance); diagnostic.Warning {
			faults = append(faults, fault{rule: rules.UpgradeWarned, text: "was upgraded with a warning: " + text})
		} else {
			faults = append(faults, fault{rule: rules.UpgradeFailed, text: "could not be upgraded: " + text})
		}
	}
	return faults, nil
}

func (f fault) finding(instance state.Instance, rate finding.Rate) *finding.Finding {
	found := rules.LookUp(f.rule).NewFinding(probeName, instance.Address, f.text)
	found.Kind = schema.State
	found.Contracts = []schema.ID{instance.Contract()}
	found.Addresses = []string{instance.Address}
	found.Before = fmt.Sprint("schema version ", instance.SchemaVersion)
	found.After = strings.TrimPrefix(string(f.rule), "upgrade-")
	found.Describe(instance.Address+" "+f.text, rate)
	if f.site.File != "" {
		found.Impact = finding.Panic
		found.Sites = []finding.Site{{File: f.site.File, Line: f.site.Line, Function: f.site.Function}}
	}
	return found
}
