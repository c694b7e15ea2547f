package terraform

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
)

// Plan implements provider.Driver.
func (d *driver) Plan(ctx context.Context, call *provider.Call, from provider.Instance) provider.Outcome {
	r, err := d.requestsFor(call)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	plan, err := d.plan(ctx, r, call, from)
	outcome := provider.OutcomeOf(err)
	outcome.Diagnostics = r.diagnostics
	if err == nil {
		outcome.Plan = &plan
	}
	return outcome
}

func (d *driver) plan(
	ctx context.Context, r *requests, call *provider.Call, from provider.Instance,
) (provider.Plan, error) {
	stored, err := d.upgraded(ctx, r, call)
	if err != nil {
		return provider.Plan{}, err
	}
	current, isRefreshed := from.(instance)
	if !isRefreshed {
		current = stored
	}
	config := derivedConfig(r.block, stored.state)
	if !call.IsDerived() {
		config, err = decodeConfig(call.Config, r.block)
		if err != nil {
			return provider.Plan{}, fmt.Errorf("its configuration: %w", err)
		}
	}
	config = withIgnored(r.block, current.state, config, call.Ignored)
	response, err := r.plan(ctx, current, config)
	if err != nil {
		return provider.Plan{}, err
	}
	return r.planIn(response, current.state, call.Ignored)
}

func (r *requests) plan(ctx context.Context, current instance, config cty.Value) (message, error) {
	return r.send(ctx, "PlanResourceChange", func(request message) {
		request.setText("type_name", r.typeName)
		request.setValue("prior_state", current.state, r.of)
		request.setValue("proposed_new_state", proposedState(r.block, current.state, config), r.of)
		request.setValue("config", config, r.of)
		request.setBytes("prior_private", current.private)
		request.setChild("prior_identity", current.identity)
	})
}

// planIn judges a provider's answer to PlanResourceChange as the engine does.
func (t resourceType) planIn(response message, prior cty.Value, ignored []provider.Steps) (provider.Plan, error) {
	planned, err := t.stateIn(response, "planned_state")
	if err != nil {
		return provider.Plan{}, err
	}
	// SDKv2 may put a default in the place of what was to be ignored.
	if response.flag("legacy_type_system") {
		planned = withPriorAt(ignored, prior, planned)
	}
	var replacing [][]any
	for path := range response.list("requires_replace") {
		replacing = append(replacing, path.steps())
	}
	return planBetween(t.object(prior), t.object(planned), replacing), nil
}

// planBetween replaces a resource if a value differs at one of some paths, and updates it if any other does.
func planBetween(prior, planned provider.Object, replacing [][]any) provider.Plan {
	// A change makes the provider compute some attributes anew. Those are its effects, and are named only for want of
	// a cause. The same goes for the nulls that SDKv2 then turns into blanks, and last of all for a null that becomes
	// an empty string, which the CLI does not even print.
	known := withPriorForUnknown(prior, planned).(provider.Object)
	meant := prior.WithoutBlanks()
	meantNow := known.WithoutBlanks()
	shown := withoutEmptyStrings(prior)
	return provider.Plan{
		Updated: firstNotEmpty(
			provider.Differences(meant, meantNow),
			provider.Differences(shown, withoutEmptyStrings(known)),
			provider.Differences(prior, known),
			provider.Differences(prior, planned),
		),
		Forcing: firstNotEmpty(
			innermost(differingAt(replacing, meant, meantNow)),
			innermost(differingAt(replacing, shown, withoutEmptyStrings(planned))),
			outermost(differingAt(replacing, prior, planned)),
		),
	}
}

// differingAt spells those of some paths at which two states differ, in order.
func differingAt(paths [][]any, a, b provider.Object) []string {
	var attributes []string
	for _, path := range paths {
		if !reflect.DeepEqual(valueAt(a, path), valueAt(b, path)) {
			attributes = append(attributes, attributeAt(path))
		}
	}
	return collect.SortedUnion(attributes)
}

// innermost leaves out a block beside its own attributes, and outermost the attributes beside their block.
func innermost(attributes []string) []string {
	return withoutRelated(attributes, func(own, other string) bool { return len(other) > len(own) })
}

func outermost(attributes []string) []string {
	return withoutRelated(attributes, func(own, other string) bool { return len(other) < len(own) })
}

func withoutRelated(attributes []string, givesWayTo func(own, other string) bool) []string {
	return slices.DeleteFunc(slices.Clone(attributes), func(own string) bool {
		return slices.ContainsFunc(attributes, func(other string) bool {
			return givesWayTo(own, other) && provider.Overlap(own, other)
		})
	})
}

// withoutEmptyStrings returns a state with a null in each attribute that has an empty string.
func withoutEmptyStrings(state provider.Object) provider.Object {
	kept := provider.Object{}
	for name, value := range state {
		kept[name] = nullForEmptyString(value)
	}
	return kept
}

func nullForEmptyString(value any) any {
	switch v := value.(type) {
	case provider.Object:
		return withoutEmptyStrings(v)
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = nullForEmptyString(v[i])
		}
		return elements
	case string:
		if v == "" {
			return nil
		}
	}
	return value
}

func firstNotEmpty(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// withPriorForUnknown returns a value with the prior one, or else a null, wherever it is unknown.
func withPriorForUnknown(prior, value any) any {
	switch v := value.(type) {
	case provider.Unknown:
		return prior
	case provider.Object:
		return provider.Object(membersWithPrior(prior, v))
	case provider.Map:
		return provider.Map(membersWithPrior(prior, v))
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = withPriorForUnknown(valueAt(prior, []any{i}), v[i])
		}
		return elements
	}
	return value
}

func membersWithPrior(prior any, members map[string]any) map[string]any {
	known := map[string]any{}
	for name, member := range members {
		known[name] = withPriorForUnknown(valueAt(prior, []any{name}), member)
	}
	return known
}

// mapKey is a step of a path into a map. The others are an attribute's name, and an index.
type mapKey string

// valueAt returns nil where a value has no such path.
func valueAt(value any, path []any) any {
	for _, step := range path {
		index, isIndex := step.(int)
		switch v := value.(type) {
		case provider.Unknown:
			return v
		case provider.Object:
			value = v[fmt.Sprint(step)]
		case provider.Map:
			value = v[fmt.Sprint(step)]
		case []any:
			if !isIndex || index < 0 || index >= len(v) {
				return nil
			}
			value = v[index]
		default:
			return nil
		}
	}
	return value
}

// attributeAt spells a path as provider.Differences does.
func attributeAt(path []any) string {
	var spelled, pending string
	for _, step := range path {
		switch step := step.(type) {
		case int:
			pending += "[*]"
		case mapKey:
			pending += ".*"
		case string:
			spelled += pending + "." + step
			pending = ""
		}
	}
	return strings.TrimPrefix(spelled, ".")
}
