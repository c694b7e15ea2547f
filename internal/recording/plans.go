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
	// IsInherited is set if it changes only because a resource that it refers to has.
	IsInherited bool
}

// Plans divides the changes of the live plan into those that the API has caused, and the user's own edits.
func (r *Recording) Plans() (drifted, edited []Planned) {
	causes := r.causes()
	for _, entry := range r.Checked() {
		plan := entry.Outcome.Plan
		if plan == nil || plan.IsEmpty() {
			continue
		}
		edits := entry.Outcome.Edits.Where(func(attribute string) bool { return !entry.inherits(attribute, causes) })
		switch drift := plan.Without(edits); {
		case len(drift.Forcing) > 0, !drift.IsEmpty() && len(plan.Forcing) == 0:
			isInherited := drift.Without(entry.Outcome.Edits).IsEmpty()
			drifted = append(drifted, Planned{Entry: entry, Plan: drift, IsInherited: isInherited})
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

// inherits reports whether an attribute is configured anew only because the API has changed a resource that it
// refers to. Its value then awaits that resource's change, or had a value of that resource in it.
func (e *Entry) inherits(attribute string, causes map[string]cause) bool {
	top, _, _ := strings.Cut(strings.ReplaceAll(attribute, "[", "."), ".")
	before := provider.ValuesIn(provider.Object{top: e.Outcome.Prior[top]}.JSON())
	wasUsed := func(lost string) bool {
		return slices.ContainsFunc(before, func(value string) bool {
			return value == lost || len(lost) >= secret.Shortest && strings.Contains(value, lost)
		})
	}
	isAwaited := provider.OverlapsAny(attribute, e.Outcome.Plan.Awaited)
	return slices.ContainsFunc(e.Call.Stored.Dependencies, func(resource string) bool {
		c := causes[resource]
		return isAwaited && c.changesIt || slices.ContainsFunc(c.lostValues, wasUsed)
	})
}
