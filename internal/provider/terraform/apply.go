package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
)

// apply plans one change and applies it, as the engine does. A delete needs no plan.
func (d *driver) apply(ctx context.Context, r *requests, call *provider.Call) provider.Outcome {
	prior, err := d.upgraded(ctx, r, call)
	if err != nil {
		return provider.OutcomeOf(err)
	}
	config := cty.NullVal(r.of)
	planned := instance{state: cty.NullVal(r.of), private: prior.private, identity: prior.identity}
	if call.Operation != provider.Delete {
		config, err = decodeConfig(call.Config, r.block)
		if err != nil {
			return provider.OutcomeOf(fmt.Errorf("its configuration: %w", err))
		}
		planned, err = r.planned(ctx, prior, config)
		if err != nil {
			return provider.OutcomeOf(err)
		}
	}
	if call.LacksRawConfig {
		config = cty.NullVal(r.of)
	}
	response, err := r.send(ctx, "ApplyResourceChange", func(request message) {
		request.setText("type_name", r.typeName)
		request.setValue("prior_state", prior.state, r.of)
		request.setValue("planned_state", planned.state, r.of)
		request.setValue("config", config, r.of)
		request.setBytes("planned_private", planned.private)
		request.setChild("planned_identity", planned.identity)
	})
	outcome := r.applied(response, planned.state, err)
	outcome.Prior = r.object(prior.state)
	return outcome
}

func (r *requests) planned(ctx context.Context, prior instance, config cty.Value) (planned instance, err error) {
	response, err := r.plan(ctx, prior, config)
	if err != nil {
		return planned, err
	}
	planned.state, err = r.stateIn(response, "planned_state")
	planned.private = response.bytes("planned_private")
	if response.has("planned_identity") {
		planned.identity = new(response.child("planned_identity"))
	}
	return planned, err
}

// applied judges a provider's answer to ApplyResourceChange as the engine does. failure is its error, if it had one.
//
// Nobody may leave a value unknown, or return no resource where one was planned. Only SDKv2, whose answers have
// legacy_type_system, may change a value that the plan had.
func (t resourceType) applied(response message, planned cty.Value, failure error) provider.Outcome {
	result, err := t.instanceIn(response, "new_state", "new_identity")
	if failure != nil || err != nil {
		outcome := provider.OutcomeOf(cmp.Or(failure, err))
		if err == nil {
			outcome.State = t.object(cty.UnknownAsNull(result.state))
		}
		return outcome
	}
	outcome := provider.Outcome{Status: provider.Succeeded, State: t.object(cty.UnknownAsNull(result.state))}
	outcome.Instance = result
	var broken []string
	switch {
	case !result.state.IsKnown() || result.state.IsNull() != planned.IsNull():
		outcome.Status = provider.Inconsistent
	case !result.state.IsWhollyKnown():
		broken = provider.Differences(outcome.State, t.object(result.state))
	case !planned.IsNull() && !response.flag("legacy_type_system"):
		for name, promised := range planned.AsValueMap() {
			if !keeps(promised, result.state.GetAttr(name)) {
				broken = append(broken, name)
			}
		}
	}
	if len(broken) > 0 || outcome.Status == provider.Inconsistent {
		outcome.Status = provider.Inconsistent
		outcome.Err = provider.InconsistentResult{Attributes: collect.SortedUnion(broken)}
	}
	return outcome
}

// keeps reports whether a value is the planned one, wherever that was known. A null is not an empty value.
func keeps(planned, actual cty.Value) bool {
	switch {
	case !planned.IsKnown():
		return true
	case planned.IsNull() || actual.IsNull():
		return planned.IsNull() && actual.IsNull()
	case !planned.CanIterateElements() || !actual.CanIterateElements():
		return planned.Equals(actual).True()
	case planned.Type().IsSetType():
		return keepsSet(planned.AsValueSlice(), actual.AsValueSlice())
	case planned.LengthInt() != actual.LengthInt():
		return false
	}
	results := actual.ElementIterator()
	for key, promised := range planned.Elements() {
		results.Next()
		if actualKey, result := results.Element(); !key.RawEquals(actualKey) || !keeps(promised, result) {
			return false
		}
	}
	return true
}

// keepsSet lets a set shrink, since two elements with unknown parts may turn out to be the same.
func keepsSet(planned, actual []cty.Value) bool {
	isLost := func(promised cty.Value) bool {
		return !slices.ContainsFunc(actual, func(result cty.Value) bool { return keeps(promised, result) })
	}
	isNew := func(result cty.Value) bool {
		return !slices.ContainsFunc(planned, func(promised cty.Value) bool { return keeps(promised, result) })
	}
	return len(actual) <= len(planned) && !slices.ContainsFunc(planned, isLost) && !slices.ContainsFunc(actual, isNew)
}
