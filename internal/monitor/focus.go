package monitor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/finding/ignore"
	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/format/tfconfig"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/disk"
)

// Focus is what a user cares about in a large upgrade: some resources by
// name, and those that their own state or configuration holds.
type Focus struct {
	resources []ignore.Pattern
	matched   []atomic.Bool
	instances map[schema.ID][]state.Instance
	folders   []folder
	// unread says why some of their files were left out.
	unread []error
}

// NewFocus takes patterns of names, and state files or folders of configuration; either may be empty.
func NewFocus(ctx context.Context, resources []string, states []string, stdin io.Reader) (*Focus, error) {
	f := &Focus{matched: make([]atomic.Bool, len(resources)), instances: map[schema.ID][]state.Instance{}}
	for _, resource := range resources {
		f.resources = append(f.resources, ignore.NewPattern(resource))
	}
	observer := observe.New(config.Defaults(), stdin)
	defer observer.Close()
	for _, name := range states {
		add := f.addState
		switch {
		case name == "":
			continue // as from a variable that is not set
		case disk.IsDir(name):
			add = f.addFolder
		case tfconfig.IsFile(name):
			return f, fmt.Errorf("--state %s: this is one file of a configuration; name its folder", name)
		}
		if err := add(ctx, observer, name); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *Focus) includes(contract schema.ID) bool {
	return len(f.resources) == 0 || slices.ContainsFunc(f.resources, func(p ignore.Pattern) bool { return p.MatchesContract(contract) })
}

// includesSubject also remembers which patterns have named one.
func (f *Focus) includesSubject(subject *estate.Subject) bool {
	included := len(f.resources) == 0
	for i, pattern := range f.resources {
		if pattern.MatchesContract(subject.Kind()) || pattern.Matches(subject.Address) {
			f.matched[i].Store(true)
			included = true
		}
	}
	return included
}

// note remembers which patterns name something in the sets.
func (f *Focus) note(sets ...*schema.Set) {
	for i, pattern := range f.resources {
		for _, set := range sets {
			for id := range set.Contracts {
				if pattern.MatchesContract(id) {
					f.matched[i].Store(true)
				}
			}
		}
	}
}

// unmatched keeps a misspelt name, or a file that was left out, from passing as clean.
func (f *Focus) unmatched() error {
	errs := slices.Clone(f.unread)
	for i, pattern := range f.resources {
		if !f.matched[i].Load() {
			errs = append(errs, fmt.Errorf("--resource %s matches nothing; check its spelling", pattern))
		}
	}
	return errors.Join(errs...)
}

// addresses lists the stored resources that a change of schema really hits.
func (f *Focus) addresses(found *finding.Finding) []string {
	if found.Severity == finding.Info || !found.Kind.Declared() {
		return nil
	}
	hits := state.Instance.Holds
	if rules.LookUp(found.Rule).HitsUnset {
		hits = state.Instance.Lacks
	}
	var addresses []string
	for _, change := range found.Changes {
		for _, instance := range f.instances[change.Contract.Sort.Of(change.Contract.Subject)] {
			if len(change.Path) == 0 || hits(instance, change.Path) {
				addresses = append(addresses, instance.Address)
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
