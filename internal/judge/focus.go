package judge

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/disk"
)

// Focus is what a user cares about in a large upgrade: some resources by name, and those that their
// own state or configuration holds. The zero value is everything.
type Focus struct {
	names   []*focusName
	folders []folder
	// root is the top of the repository, from which the folders' files are named.
	root string
	// states were named by themselves, and folderStates lie beside a configuration.
	states, folderStates stored
	// plugged are the resources of stacks that a plugin serves. bridged has them under a Terraform provider's types.
	plugged []state.Instance
	bridged stored
	// unread says why some files were left out, and lacksFiles is set if one of them belongs to a folder.
	unread     []error
	lacksFiles bool
}

// stored has the instances of some states, by their type.
type stored map[schema.ID][]state.Instance

func (s stored) add(instances []state.Instance) {
	for _, instance := range instances {
		s[instance.Contract()] = append(s[instance.Contract()], instance)
	}
}

// hitBy lists the instances that one change of a finding hits, as far as their values tell.
func (s stored) hitBy(found *finding.Finding, change finding.Change) (addresses []string) {
	if found.Severity == finding.Info {
		return nil
	}
	hits := state.Instance.Holds
	rule := rules.LookUp(found.Rule)
	if rule.HitsUnset {
		hits = state.Instance.Lacks
	}
	for _, instance := range s[change.Contract.Sort.Of(change.Contract.Subject)] {
		hasOldDefault := rule.HitsUnset && change.Old != nil && instance.HasDefault(change.Path, change.Old.Default)
		if len(change.Path) == 0 || hits(instance, change.Path) || hasOldDefault {
			addresses = append(addresses, instance.Address)
		}
	}
	return addresses
}

// focusName is one --resource.
type focusName struct {
	ignore.Pattern
	hasMatched atomic.Bool
}

// StateReader reads the instances of a state file.
type StateReader func(name string) ([]state.Instance, error)

// NewFocus takes patterns of names, and state files or folders of configuration; either may be empty.
func NewFocus(resources, states []string, read StateReader) (*Focus, error) {
	f := &Focus{root: repositoryRoot(), states: stored{}, folderStates: stored{}}
	for _, resource := range resources {
		f.names = append(f.names, &focusName{Pattern: ignore.NewPattern(resource)})
	}
	for _, name := range states {
		var err error
		switch {
		case name == "": // as from a variable that is not set
		case disk.IsDir(name):
			err = f.addFolder(name, read)
		case tfconfig.IsFile(name):
			err = fmt.Errorf("--state %s: this is one file of a configuration; name its folder", name)
		default:
			err = f.addState(name, read)
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Focus) addState(name string, read StateReader) error {
	instances, err := read(name)
	f.states.add(instances)
	for _, instance := range instances {
		if instance.IsOfPlugin() {
			f.plugged = append(f.plugged, instance)
		}
	}
	return err
}

// IsNarrowed reports whether only some resources are to be reported on.
func (f *Focus) IsNarrowed() bool { return len(f.names) > 0 }

func (f *Focus) includes(contract schema.ID) bool {
	matches := func(name *focusName) bool { return name.MatchesContract(contract) }
	return !f.IsNarrowed() || slices.ContainsFunc(f.names, matches)
}

// IncludesCall also remembers which names have matched one.
func (f *Focus) IncludesCall(call *provider.Call) bool {
	included := !f.IsNarrowed()
	for _, name := range f.names {
		if name.MatchesContract(call.TypeID()) || name.Matches(call.Address) {
			name.hasMatched.Store(true)
			included = true
		}
	}
	return included
}

// noteMatches remembers which names match something in the sets.
func (f *Focus) noteMatches(sets ...*schema.Set) {
	for _, name := range f.names {
		for _, set := range sets {
			for id := range set.Contracts {
				if name.MatchesContract(id) {
					name.hasMatched.Store(true)
				}
			}
		}
	}
}

// Unmatched keeps a misspelt name, or a file that was left out, from passing as clean.
func (f *Focus) Unmatched() error {
	errs := slices.Clone(f.unread)
	for _, name := range f.names {
		if !name.hasMatched.Load() {
			errs = append(errs, fmt.Errorf("--resource %s matches nothing; check its spelling", name.Pattern))
		}
	}
	return errors.Join(errs...)
}

// relate gives a change of schema what it hits among the user's own states and folders.
func (f *Focus) relate(found *finding.Finding, providerName string) {
	switch {
	case found.Kind == schema.TerraformProvider && len(f.folders) > 0:
		f.weigh(found, providerName)
	case found.Kind.Declared():
		var addresses []string
		for _, change := range found.Changes {
			for _, instances := range []stored{f.states, f.folderStates, f.bridged} {
				addresses = append(addresses, instances.hitBy(found, change)...)
			}
		}
		found.Addresses = collect.SortedUnion(addresses)
	}
}
