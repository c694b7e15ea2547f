package trial_test

import (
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
