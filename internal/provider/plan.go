package provider

import (
	"context"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/collect"
)

// Instance is a resource in the form in which a provider gave it. Only a driver of the same plugin can take it.
type Instance any

// Plan is what the engine would do to a resource. The zero value is nothing. Its paths are those of Differences.
type Plan struct {
	// Updated are the attributes that it changes, and Forcing those for which it destroys and recreates the resource.
	Updated, Forcing []string
	// Awaited are the attributes whose configured value is known only once another resource has been changed.
	Awaited []string
}

// IsEmpty reports whether the plan leaves the resource alone.
func (p Plan) IsEmpty() bool { return len(p.Updated)+len(p.Forcing) == 0 }

// Impact is that of a plan which is not empty.
func (p Plan) Impact() finding.Impact {
	if len(p.Forcing) > 0 {
		return finding.Replace
	}
	return finding.Diff
}

// Attributes returns those behind the plan's impact.
func (p Plan) Attributes() []string {
	if len(p.Forcing) > 0 {
		return p.Forcing
	}
	return p.Updated
}

// Where returns the part of the plan that is about some attributes.
func (p Plan) Where(keep func(attribute string) bool) Plan {
	drop := func(attribute string) bool { return !keep(attribute) }
	return Plan{
		Updated: slices.DeleteFunc(slices.Clone(p.Updated), drop),
		Forcing: slices.DeleteFunc(slices.Clone(p.Forcing), drop),
	}
}

// Without returns what the plan does beyond another.
func (p Plan) Without(other Plan) Plan {
	return Plan{Updated: collect.Without(p.Updated, other.Updated), Forcing: collect.Without(p.Forcing, other.Forcing)}
}

// OverlapsAny reports whether a path overlaps one of some others.
func OverlapsAny(path string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return Overlap(path, other) })
}

// ThenPlan returns the outcome of a read with the plan that follows it, or with that plan's failure.
// stopped is set if planning has ended the provider.
func ThenPlan(ctx context.Context, driver Driver, call *Call, read Outcome) (outcome Outcome, stopped bool) {
	if call.Operation != Read || call.IsLeaving || !read.Succeeded() {
		return read, false
	}
	// A configuration that is derived from a state plans nothing for that very state.
	if call.IsDerived() && !read.ChangesState() {
		read.Plan = &Plan{}
		return read, false
	}
	unrefreshed := driver.Plan(ctx, call, nil)
	switch {
	case unrefreshed.Succeeded():
		read.Edits = *unrefreshed.Plan
	case call.IsDerived():
		return read, unrefreshed.Stopped() // the provider refuses what drift made up
	case unrefreshed.Stopped():
		return unrefreshed, true
	}
	refreshed := driver.Plan(ctx, call, read.Instance)
	if !refreshed.Succeeded() {
		return refreshed, refreshed.Stopped()
	}
	read.Plan = refreshed.Plan
	return read, false
}
