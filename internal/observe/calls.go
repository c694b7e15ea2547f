package observe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/support/stream"
)

// Instances reads the resources of a state file, or of standard input for "-".
func (o *Observer) Instances(ctx context.Context, name string) (instances []state.Instance, err error) {
	err = o.runner.ReadFile(ctx, probe.Named(name), instancesInto(&instances))
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	return instances, nil
}

func instancesInto(instances *[]state.Instance) probe.Consumer {
	return func(doc probe.Document) (err error) {
		*instances, err = state.Instances(doc)
		return err
	}
}

// instancesOf reads the state of a refresh probe, if it has one.
func (o *Observer) instancesOf(ctx context.Context, p *config.Probe) (instances []state.Instance, err error) {
	switch {
	case p.Refresh.State != "":
		return o.Instances(ctx, o.Config.Resolve(p.Refresh.State))
	case len(p.Refresh.StateCommand) > 0:
		err = o.runner.Output(ctx, p, p.Refresh.StateCommand, instancesInto(&instances))
	}
	return instances, err
}

// listedCalls returns those that a probe asks for by name, for a provider that has started.
// Each error is about one that cannot be made, as of a type that the provider lacks.
func listedCalls(spec *config.Refresh, instances []state.Instance, located *Provider) ([]*provider.Call, []error) {
	var calls []*provider.Call
	var unreadable []error
	for _, instance := range instances {
		if !isWatchedBy(spec, located, instance) {
			continue
		}
		if err := errEncryptedCode(instance); err != nil {
			unreadable = append(unreadable, err)
			continue
		}
		calls = append(calls, located.CallFor(provider.Read, instance))
	}
	// An id is a value, so an address has a number instead.
	for n, imported := range spec.Import {
		call := &provider.Call{Operation: provider.Import, Type: imported.Type, ImportID: imported.ID}
		call.Address = fmt.Sprintf("%s.import[%d]", call.Label(), n)
		calls = append(calls, call)
	}
	for n, data := range spec.Data {
		call := &provider.Call{Operation: provider.ReadData, Type: data.Type}
		call.Address = fmt.Sprintf("%s.data[%d]", call.Label(), n)
		if data.Config != "" {
			call.Config = jsontext.Value(data.Config)
		}
		calls = append(calls, call)
	}
	calls, unknown := withKnownTypes(calls, located.Description())
	return calls, slices.Concat(unreadable, unknown)
}

// isWatchedBy reports whether a stored instance is of a probe's provider, and of its alias.
func isWatchedBy(spec *config.Refresh, located *Provider, instance state.Instance) bool {
	return isReadBy(located, instance) && storedAlias(instance) == aliasOf(spec, instance)
}

// isReadBy leaves out a data source, whose arguments cannot be told from its results.
func isReadBy(located *Provider, instance state.Instance) bool {
	return instance.Sort == schema.ResourceSort && located.Owns(instance, "")
}

// aliasOf returns a probe's alias, which may be written with the provider's name before it, as in aws.west.
func aliasOf(spec *config.Refresh, instance state.Instance) string {
	return strings.TrimPrefix(spec.Alias, instance.Provider+".")
}

// otherAliases has a notice for each provider configuration in a probe's state that no probe reads.
// Its resources lie in another account, region or cluster, where this one's settings would not find them.
func (o *Observer) otherAliases(spec *config.Refresh, instances []state.Instance, located *Provider) []string {
	unread := map[string][]string{}
	for _, instance := range instances {
		readsIt := func(p config.Probe) bool {
			other := p.Refresh
			hasSameState := other != nil && other.State == spec.State && slices.Equal(other.StateCommand, spec.StateCommand)
			return hasSameState && !p.Off() && storedAlias(instance) == aliasOf(other, instance)
		}
		if isReadBy(located, instance) && !slices.ContainsFunc(o.Config.Probes, readsIt) {
			alias := storedAlias(instance)
			unread[alias] = append(unread[alias], instance.Address)
		}
	}
	var notices []string
	for _, alias := range slices.Sorted(maps.Keys(unread)) {
		advice := fmt.Sprintf("add a probe with `alias: %s`", alias)
		if alias == "" {
			advice = "add a probe with no `alias`"
		}
		notices = append(notices, fmt.Sprintf("%s of another provider configuration went unchecked (%s); %s",
			phrase.Plural(len(unread[alias]), "resource"), phrase.Few(unread[alias], mostNamed), advice))
	}
	return notices
}

func withKnownTypes(calls []*provider.Call, described provider.Description) (known []*provider.Call, errs []error) {
	for _, call := range calls {
		if described.Type(call.TypeID()) != nil {
			known = append(known, call)
			continue
		}
		err := fmt.Errorf("%s: the provider has no such type; check its spelling, and the provider's version", call.Address)
		errs = append(errs, finding.About(finding.ResourceSubject, call.Address, err))
	}
	return known, errs
}

// discoveryOf says which data sources a probe with all_data is to try.
func discoveryOf(spec *config.Refresh, known Known) live.Discovery {
	discovery := live.Discovery{Known: map[string]bool{}, Skip: slices.Concat(spec.SkipData, known.unreadable())}
	for _, contract := range known.responses() {
		for _, label := range contract.Resources {
			discovery.Known[label] = true
		}
	}
	return discovery
}

// unreadable lists the data sources that are not tried again, since they could not be read for the snapshot.
func (k Known) unreadable() []string {
	if k.Snapshot == nil || k.Purpose != ToCompare {
		return nil
	}
	return k.Snapshot.Unreadable
}

func errNothingToRead(spec *config.Refresh) error {
	if spec.AllData {
		return errors.New("the provider has no data source that can be read without an argument; " +
			"give the probe a state, or some ids under `import`")
	}
	return errors.New("the state holds no resource of this provider and configuration, so nothing was read; " +
		"check both, and `alias`")
}
