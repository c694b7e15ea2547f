package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/lazy"
)

// Rehearsal sends stored resources through a provider's state upgrade, as the first plan after an upgrade
// would. The provider has no credentials, and no API to answer it.
type Rehearsal struct {
	plugin provider.Plugin
	pool   *pool
	// configured is how the provider took an empty configuration. It has no status until that is needed.
	configured provider.Outcome
}

// StartRehearsal starts the provider, which then has a description. The caller closes the rehearsal.
func StartRehearsal(ctx context.Context, plugin provider.Plugin) (*Rehearsal, error) {
	start := func(ctx context.Context) (*worker, error) {
		w := &worker{api: &replay.Transport{}}
		var err error
		w.driver, err = plugin.Start(ctx, provider.Settings{IsReplay: true}, w.api)
		return w, err
	}
	h := &Rehearsal{plugin: plugin, pool: newPool(ctx, 0, start)}
	w, err := h.pool.take(ctx)
	if err != nil {
		h.Close()
		return nil, err
	}
	h.pool.release(w, false)
	return h, nil
}

// Close ends the provider.
func (h *Rehearsal) Close() { h.pool.close() }

// upgradeFault is one way in which an upgrade went wrong.
type upgradeFault struct {
	rule finding.RuleID
	// outcome is a word for it, and predicate follows the resource's address in a finding.
	outcome, predicate string
}

// Upgrade makes one call some times over, to catch what fails only now and then. Each way
// in which it goes wrong is a finding of the given probe, with its rate.
func (h *Rehearsal) Upgrade(
	ctx context.Context, probe string, call *provider.Call, times int,
) ([]*finding.Finding, error) {
	counts := map[upgradeFault]int{}
	sites := map[upgradeFault][]finding.Site{}
	for range times {
		outcome, faults, err := h.upgradeOnce(ctx, call)
		if err != nil {
			return nil, err
		}
		for _, fault := range collect.Distinct(faults) {
			counts[fault]++
			if outcome.Status == provider.Panicked {
				sites[fault] = outcome.Crash().Sites
			}
		}
	}
	var findings []*finding.Finding
	for fault, count := range counts {
		f := fault.finding(probe, call, finding.Rate{Count: count, Total: times, Unit: "calls"})
		if len(sites[fault]) > 0 {
			f.Impact = finding.Panic
			f.Sites = sites[fault]
		}
		findings = append(findings, f)
	}
	return findings, nil
}

func (h *Rehearsal) upgradeOnce(ctx context.Context, call *provider.Call) (provider.Outcome, []upgradeFault, error) {
	if refusals := h.refusals(call); len(refusals) > 0 {
		return provider.Outcome{Status: provider.Failed}, refusals, nil
	}
	outcome, err := h.runUnconfigured(ctx, call)
	if outcome.Status == provider.Panicked || outcome.Status == provider.Failed {
		outcome, err = h.withClient(ctx, call, outcome)
	}
	if ctx.Err() != nil {
		return outcome, nil, errors.New("interrupted before it finished")
	}
	return outcome, h.faultsOf(call, outcome), err
}

func (h *Rehearsal) runUnconfigured(ctx context.Context, call *provider.Call) (provider.Outcome, error) {
	w, err := h.pool.take(ctx)
	if err != nil {
		return provider.Outcome{}, err
	}
	outcome := w.driver.Run(ctx, call)
	h.pool.release(w, outcome.Stopped())
	return outcome, nil
}

// ErrNeedsClient is why an upgrade cannot be tried without credentials.
var ErrNeedsClient = errors.New("the upgrade may need a configured provider")

// The panics of Go when a provider takes a client that it was never given, and when it follows any nil pointer.
var (
	nilClient  = lazy.Regexp(`^panic: interface conversion: .*is nil, not \*?\w+\.\w`)
	nilPointer = lazy.Regexp(`^panic: runtime error: invalid memory address or nil pointer`)
)

// withClient looks whether an upgrade has failed only because an engine would have configured the provider first.
func (h *Rehearsal) withClient(
	ctx context.Context, call *provider.Call, unconfigured provider.Outcome,
) (provider.Outcome, error) {
	panicText := cmp.Or(unconfigured.Crash(), &provider.Crash{}).Panic
	if nilClient().MatchString(panicText) {
		return unconfigured, ErrNeedsClient
	}
	// What fails only now and then has another cause.
	if again, err := h.runUnconfigured(ctx, call); err != nil || again.Succeeded() {
		return unconfigured, err
	}
	if h.configured.Status == 0 || h.configured.Succeeded() {
		w, err := h.pool.takeFresh(ctx, nil)
		if err != nil {
			return unconfigured, err
		}
		defer w.driver.Close()
		h.configured = w.driver.Run(ctx, configure)
		if h.configured.Succeeded() {
			return upgradeConfigured(ctx, w, call)
		}
	}
	wantsCredentials := h.configured.Status == provider.TimedOut || errors.As(h.configured.Err, new(provider.Diagnostic))
	if wantsCredentials && nilPointer().MatchString(panicText) {
		return unconfigured, ErrNeedsClient
	}
	return unconfigured, nil
}

func upgradeConfigured(ctx context.Context, w *worker, call *provider.Call) (provider.Outcome, error) {
	noAnswers := replay.NewPlayer(replay.Script{})
	w.api.Play(noAnswers)
	outcome := w.driver.Run(ctx, call)
	if !outcome.Succeeded() && noAnswers.Log().Unmatched {
		return outcome, ErrNeedsClient
	}
	return outcome, nil
}

// refusals has what the engine would refuse without asking the provider.
func (h *Rehearsal) refusals(call *provider.Call) []upgradeFault {
	declared := h.plugin.Description().Type(call.TypeID())
	switch {
	case declared == nil:
		return []upgradeFault{{rules.ResourceRemoved, "resource-removed", "is of a type that this provider no longer has"}}
	case declared.Version < call.Stored.Version:
		predicate := fmt.Sprintf("has schema version %d, which is newer than this provider's %d",
			call.Stored.Version, declared.Version)
		return []upgradeFault{{rules.UpgradeFailed, "failed", predicate}}
	}
	return nil
}

func (h *Rehearsal) faultsOf(call *provider.Call, outcome provider.Outcome) []upgradeFault {
	explain := func(err error) string { return provider.Explain(err, h.plugin.Vocabulary(), call.Values()) }
	failed := func(err error) upgradeFault {
		return upgradeFault{rules.UpgradeFailed, "failed", "could not be upgraded: " + explain(err)}
	}
	switch {
	case outcome.Status == provider.Panicked:
		return []upgradeFault{{rules.UpgradePanicked, "panicked", "crashed the provider with " + explain(outcome.Err)}}
	case outcome.Stopped():
		return []upgradeFault{{rules.UpgradeDisconnected, "disconnected", "was not upgraded: " + outcome.Crash().Cause}}
	case outcome.Err != nil && len(outcome.Diagnostics) == 0:
		return []upgradeFault{failed(outcome.Err)}
	}
	var faults []upgradeFault
	for _, diagnostic := range outcome.Diagnostics {
		if diagnostic.IsWarning {
			predicate := "was upgraded with a warning: " + explain(diagnostic)
			faults = append(faults, upgradeFault{rules.UpgradeWarned, "warned", predicate})
		} else {
			faults = append(faults, failed(diagnostic))
		}
	}
	return faults
}

func (u upgradeFault) finding(probe string, call *provider.Call, rate finding.Rate) *finding.Finding {
	f := rules.LookUp(u.rule).NewFinding(probe, call.Address, u.predicate)
	f.Kind = schema.State
	f.Contracts = []schema.ID{call.TypeID()}
	f.Addresses = []string{call.Address}
	f.Before = fmt.Sprint("schema version ", call.Stored.Version)
	f.After = u.outcome
	f.Describe(call.Address+" "+u.predicate, rate)
	return f
}
