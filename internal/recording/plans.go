package recording

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/collect"
)

// A plan that is not empty has two possible sources: the API has answered with something else than is stored, or the
// configuration asks for something else. Only the first is drift.

// Planned is what the next plan does to one resource, for one of those reasons.
type Planned struct {
	*Entry
	provider.Plan
	// InheritedFrom is set if it changes only because these resources have, which it refers to.
	InheritedFrom []string
}

// Plans divides the changes of the live plan into those that the API has caused, and the user's own edits.
func (r *Recording) Plans() (drifted, edited []Planned) {
	causes := r.causes()
	for _, entry := range r.Checked() {
		plan := entry.Outcome.Plan
		if plan == nil || plan.IsEmpty() {
			continue
		}
		edits := entry.Outcome.Edits.Where(func(attribute string) bool { return entry.sources(attribute, causes) == nil })
		switch drift := plan.Without(edits); {
		case len(drift.Forcing) > 0, !drift.IsEmpty() && len(plan.Forcing) == 0:
			drifted = append(drifted, Planned{Entry: entry, Plan: drift, InheritedFrom: entry.inheritedFrom(drift, causes)})
		case !entry.Call.IsDerived():
			edited = append(edited, Planned{Entry: entry, Plan: *plan})
		}
	}
	return drifted, edited
}

// cause is what the API has done to a resource that others may refer to.
type cause struct {
	// lostValues were in its stored state, and are not in the one that was read.
	lostValues []string
	// changesIt is set if the plan replaces, updates or recreates it for that.
	changesIt bool
}

// causes has one for each resource, with all its instances.
func (r *Recording) causes() map[string]cause {
	causes := map[string]cause{}
	isPlanned := func(e *Entry) bool { return e.Outcome.Plan != nil && !e.Outcome.Plan.IsEmpty() }
	if !slices.ContainsFunc(r.Entries, isPlanned) {
		return nil
	}
	for _, entry := range r.Entries {
		stored := provider.ValuesIn(entry.Call.Stored.State)
		// A data source that is given other arguments has other results too.
		isAskedAnew := entry.Call.Operation == provider.ReadData &&
			len(collect.Without(provider.ValuesIn(entry.Call.Config), stored)) > 0
		if entry.Outcome.Err != nil || isAskedAnew {
			continue
		}
		resource := provider.ResourceOf(entry.Call.Address)
		c := causes[resource]
		c.lostValues = append(c.lostValues, collect.Without(stored, provider.ValuesIn(entry.Outcome.State.JSON()))...)
		hasDrifted := isPlanned(entry) && !entry.Outcome.Plan.Without(entry.Outcome.Edits).IsEmpty()
		c.changesIt = c.changesIt || hasDrifted || entry.Outcome.Status == provider.Gone
		causes[resource] = c
	}
	return causes
}

// inheritedFrom is nil if the entry's own read has a part in its drift.
func (e *Entry) inheritedFrom(drift provider.Plan, causes map[string]cause) (resources []string) {
	if !drift.Without(e.Outcome.Edits).IsEmpty() {
		return nil
	}
	for _, attribute := range drift.Attributes() {
		resources = collect.SortedUnion(resources, e.sources(attribute, causes))
	}
	return resources
}

// sources returns the resources whose change by the API is why an attribute is configured anew.
// Its value then awaits such a resource's change, or had a value of that resource in it.
func (e *Entry) sources(attribute string, causes map[string]cause) (resources []string) {
	top, _, _ := strings.Cut(strings.ReplaceAll(attribute, "[", "."), ".")
	before := provider.ValuesIn(provider.Object{top: e.Outcome.Prior[top]}.JSON())
	wasUsed := func(lost string) bool {
		return slices.ContainsFunc(before, func(value string) bool {
			return value == lost || len(lost) >= secret.Shortest && strings.Contains(value, lost)
		})
	}
	isAwaited := provider.OverlapsAny(attribute, e.Outcome.Plan.Awaited)
	for _, resource := range e.Call.Stored.Dependencies {
		c := causes[resource]
		if isAwaited && c.changesIt || slices.ContainsFunc(c.lostValues, wasUsed) {
			resources = append(resources, resource)
		}
	}
	return resources
}
