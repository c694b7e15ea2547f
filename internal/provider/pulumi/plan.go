package pulumi

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
)

// Plan implements provider.Driver. It asks what a preview asks: Check on the program's inputs, and then Diff.
// The program's inputs are taken to be those that it last had.
func (d *driver) Plan(ctx context.Context, call *provider.Call, from provider.Instance) provider.Outcome {
	current, isRefreshed := from.(instance)
	if !isRefreshed {
		current = storedIn(call)
	}
	wanted := withCode(call, parse(call.Config))
	for _, path := range call.Ignored {
		wanted, _ = withOldAt(path, current.inputs, wanted).(properties)
	}
	outcome := provider.Outcome{Status: provider.Succeeded}
	checked, err := d.check(ctx, call, current, wanted)
	if refused, ok := errors.AsType[provider.Diagnostic](err); ok {
		// The stored inputs are those that Check has returned, and it need not take them again.
		outcome.Diagnostics = []provider.Diagnostic{refused}
		checked = wanted
	} else if err != nil {
		return provider.OutcomeOf(err)
	}
	to := targetOf(call)
	request := &rpc.DiffRequest{
		Id: current.id, Urn: to.urn, Name: to.name, Type: to.token, IgnoreChanges: spellPaths(call.Ignored),
		Olds: toStruct(current.outputs), OldInputs: toStruct(current.inputs), News: toStruct(checked),
	}
	var response rpc.DiffResponse
	err = d.process.invokeOn(ctx, codeOf(call), rpc.ResourceProvider_Diff_FullMethodName, request, &response)
	if err != nil && !isUnimplemented(err) {
		return provider.OutcomeOf(err)
	}
	outcome.Plan = new(planIn(&response, current.inputs, checked, call.Replacing))
	return outcome
}

func (d *driver) check(
	ctx context.Context, call *provider.Call, current instance, wanted properties,
) (properties, error) {
	to := targetOf(call)
	seed := sha256.Sum256([]byte(to.urn)) // so that a name which it makes up is the same in every replay
	request := &rpc.CheckRequest{
		Urn: to.urn, Name: to.name, Type: to.token, RandomSeed: seed[:],
		Olds: toStruct(current.inputs), News: toStruct(withoutDefaults(wanted)),
	}
	var response rpc.CheckResponse
	err := d.process.invokeOn(ctx, codeOf(call), rpc.ResourceProvider_Check_FullMethodName, request, &response)
	switch {
	case isUnimplemented(err):
		return wanted, nil
	case err == nil && len(response.GetFailures()) > 0:
		return nil, refusal(response.GetFailures())
	}
	return d.plain(response.GetInputs()), err
}

// withoutDefaults returns the inputs that a program gave. A bridged provider lists those that it added itself.
func withoutDefaults(inputs properties) properties {
	const listKey = "__defaults"
	added, _ := inputs[listKey].([]any)
	given := properties{}
	for name, value := range inputs {
		if name != listKey && !slices.Contains(added, any(name)) {
			given[name] = withoutDefaultsIn(value)
		}
	}
	return given
}

func withoutDefaultsIn(value any) any {
	switch v := value.(type) {
	case properties:
		return withoutDefaults(v)
	case []any:
		return mapElements(v, withoutDefaultsIn)
	}
	return value
}

// unnamed stands for the properties of a change, where a plugin names none and no input differs.
const unnamed = "outputs"

// planIn judges an answer to Diff as the engine does. replacing are the paths of replaceOnChanges.
func planIn(response *rpc.DiffResponse, olds, news properties, replacing []provider.Steps) provider.Plan {
	changedInputs := provider.Differences(topLevel(olds), topLevel(news))
	updated := response.GetDiffs()
	forcing := response.GetReplaces()
	for path, change := range response.GetDetailedDiff() {
		updated = append(updated, path)
		if strings.HasSuffix(change.GetKind().String(), "_REPLACE") {
			forcing = append(forcing, path)
		}
	}
	switch response.GetChanges() {
	case rpc.DiffResponse_DIFF_NONE:
		return provider.Plan{}
	case rpc.DiffResponse_DIFF_UNKNOWN:
		if len(changedInputs) == 0 {
			return provider.Plan{}
		}
		updated = changedInputs
	case rpc.DiffResponse_DIFF_SOME:
		if len(updated) == 0 {
			updated = slices.Concat(changedInputs, forcing)
		}
		if len(updated) == 0 {
			updated = []string{unnamed}
		}
	}
	for _, path := range updated {
		if slices.ContainsFunc(replacing, func(pattern provider.Steps) bool { return covers(pattern, stepsOf(path)) }) {
			forcing = append(forcing, path)
		}
	}
	return provider.Plan{Updated: propertiesOf(updated), Forcing: propertiesOf(forcing)}
}

func topLevel(inputs properties) provider.Object { return instance{inputs: inputs}.state() }

// propertiesOf returns the first step of each path. A later one may be a key that the user chose.
func propertiesOf(paths []string) []string {
	var names []string
	for _, steps := range stepsOfAll(paths) {
		names = append(names, steps[:min(1, len(steps))]...)
	}
	return collect.SortedUnion(names)
}
