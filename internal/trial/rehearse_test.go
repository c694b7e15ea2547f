package trial_test

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/trial"
)

func TestRehearsalCountsEachWayInWhichAnUpgradeFails(t *testing.T) {
	var calls atomic.Int64
	plugin := newPlugin(func(_ providertest.API, call *provider.Call) (provider.Object, error) {
		switch {
		case call.Address == "acme_vm.vmrefused":
			return nil, errors.New("bad id refused")
		case call.Address == "acme_vm.vmflaky" && calls.Add(1)%2 == 0:
			panic("flaky")
		}
		return provider.Object{}, nil
	})
	rehearsal, err := trial.StartRehearsal(t.Context(), plugin)
	if err != nil {
		t.Fatal(err)
	}
	defer rehearsal.Close()
	for _, c := range []struct {
		id, typeName string
		version      int64
		want         []finding.RuleID
	}{
		{"sound", "acme_vm", 0, nil},
		{"flaky", "acme_vm", 0, []finding.RuleID{rules.UpgradePanicked}},
		{"refused", "acme_vm", 0, []finding.RuleID{rules.UpgradeFailed}},
		{"newer", "acme_vm", 2, []finding.RuleID{rules.UpgradeFailed}},
		{"removed", "acme_disk", 0, []finding.RuleID{rules.ResourceRemoved}},
	} {
		call := providertest.Read(c.id)
		call.Operation = provider.Upgrade
		call.Type = c.typeName
		call.Stored.Version = c.version
		findings, err := rehearsal.Upgrade(t.Context(), "rehearse", call, 4)
		var got []finding.RuleID
		for _, f := range findings {
			got = append(got, f.Rule)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and %v, want %v", c.id, got, err, c.want)
		}
	}
}

type client struct{ region string }

func TestRehearsalTellsAMissingClientFromAFault(t *testing.T) {
	type api = providertest.API
	connects := func(a api) error {
		a.Memory["client"] = &client{}
		return nil
	}
	refuses := func(api) error { return errors.New("no credentials") }
	asserts := func(a api) error { return errors.New(a.Memory["client"].(*client).region) }
	follows := func(a api) error {
		c, _ := a.Memory["client"].(*client)
		c.region = "west"
		return nil
	}
	checks := func(a api) error {
		if a.Memory["client"] == nil {
			return errors.New("not configured")
		}
		return nil
	}
	asks := func(a api) error { return cmp.Or(checks(a), a.Get("/vms/1", new(any))) }
	panics := func(api) error { panic("bad state") }
	for name, c := range map[string]struct {
		configure, upgrade func(api) error
		needsClient        bool
		want               finding.RuleID
	}{
		"it asserts the client's type":                   {configure: refuses, upgrade: asserts, needsClient: true},
		"it follows a nil client, and wants credentials": {configure: refuses, upgrade: follows, needsClient: true},
		"it follows a nil client, and needs none":        {configure: connects, upgrade: follows},
		"it checks for the client":                       {configure: connects, upgrade: checks},
		"it asks the API":                                {configure: connects, upgrade: asks, needsClient: true},
		"it follows nil though it is configured":         {upgrade: follows, want: rules.UpgradePanicked},
		"it panics on the state":                         {configure: refuses, upgrade: panics, want: rules.UpgradePanicked},
		"it refuses the state":                           {configure: connects, upgrade: refuses, want: rules.UpgradeFailed},
	} {
		t.Run(name, func(t *testing.T) {
			plugin := newPlugin(func(a api, _ *provider.Call) (provider.Object, error) {
				return provider.Object{}, c.upgrade(a)
			})
			plugin.Configure = c.configure
			rehearsal, err := trial.StartRehearsal(t.Context(), plugin)
			if err != nil {
				t.Fatal(err)
			}
			call := providertest.Read("1")
			call.Operation = provider.Upgrade
			findings, err := rehearsal.Upgrade(t.Context(), "rehearse", call, 2)
			rehearsal.Close()
			var got finding.RuleID
			for _, f := range findings {
				got += f.Rule
			}
			if got != c.want || errors.Is(err, trial.ErrNeedsClient) != c.needsClient || plugin.Running.Load() != 0 {
				t.Errorf("got %q and %v, with %d still running", got, err, plugin.Running.Load())
			}
		})
	}
}
