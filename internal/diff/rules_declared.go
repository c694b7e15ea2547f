package diff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// ResourceRemoved is also what a rehearsal finds for a type that is gone.
const ResourceRemoved finding.RuleID = "resource-removed"

const editAdvice = "Change the configurations that use it before upgrading"

// declaredRules judge what only a schema can say.
var declaredRules = []*Rule{
	{
		ID: ResourceRemoved, Severity: finding.Breaking, Advice: "Move off it before upgrading",
		Summary: "A resource, data source, function, CRD, operation or other whole contract is gone.",
		sides:   declared, on: on(withdrawn), describe: says("present", "absent", "was removed"),
	},
	{
		ID: "version-dropped", Severity: finding.Breaking, Advice: "Move manifests and stored objects to a version that is served",
		Summary: "A version of a CRD is gone, or no longer served.",
		sides:   declared, on: on(partWithdrawn), when: func(c Change) bool { return c.Kind == schema.CRD },
		describe: says("served", "absent", "is no longer served"),
	},
	{
		ID: "status-removed", Severity: finding.Breaking, Advice: "Check which statuses the SDK takes for success",
		Summary: "An operation no longer declares one of its 2xx statuses.",
		sides:   declared, on: on(partWithdrawn), when: func(c Change) bool { return c.Kind.IsModel() && c.Contract.Status.Succeeded() },
		describe: says("present", "absent", "is no longer a status of this operation"),
	},
	{
		ID: "attribute-removed", Severity: finding.Breaking, event: finding.Absent, Advice: "Stop setting and reading it before upgrading",
		Summary: "A declared attribute, block or property is gone.",
		sides:   declared, on: on(removed),
		describe: func(c Change) description {
			return description{before: declaredType(c.Old), after: "absent", predicate: "was removed"}
		},
	},
	{
		ID: "nesting-changed", Severity: finding.Breaking, Advice: editAdvice,
		Summary: "A block or nested attribute changed between single, list, set and map.",
		sides:   declared, on: on(types, nesting), when: nestingChanged,
		describe: func(c Change) description {
			return fromTo("changed nesting", string(c.Old.Nesting), string(c.New.Nesting))
		},
	},
	{
		ID: "newly-required", Severity: finding.Breaking, Advice: "Set it in every configuration before upgrading", hitsUnset: true,
		Summary: "An input is now required, or a required one was added.",
		sides:   input, on: on(optional, added), when: func(c Change) bool { return len(c.Path) > 0 && !c.New.Optional },
		describe: func(c Change) description {
			if c.Old == nil {
				return description{before: "absent", after: "required", predicate: "is new, and required"}
			}
			return description{before: "optional", after: "required", predicate: "is now required"}
		},
	},
	{
		ID: "no-longer-settable", Severity: finding.Breaking, Advice: "Stop setting it before upgrading",
		Summary: "An attribute that could be set is now computed only.",
		sides:   input, on: on(readOnly), when: func(c Change) bool { return c.New.ReadOnly && !isID(c) && c.Kind != schema.Discovery },
		describe: says("settable", "computed", "can no longer be set"),
	},
	{
		ID: "limits-tightened", Severity: finding.Breaking, Advice: editAdvice,
		Summary: "A list needs more items, or takes fewer.",
		sides:   input, on: on(minItems, maxItems),
		when: func(c Change) bool {
			if c.Aspect == minItems {
				return c.New.MinItems > c.Old.MinItems
			}
			return !flipsListOfOne(c) && c.New.MaxItems != 0 && (c.Old.MaxItems == 0 || c.New.MaxItems < c.Old.MaxItems)
		},
		describe: func(c Change) description { return fromTo("tightened its limits", limits(c.Old), limits(c.New)) },
	},
	{
		ID: "bounds-tightened", Severity: finding.Breaking, Advice: editAdvice,
		Summary: "A field of a CRD takes a narrower range of values, lengths or numbers of properties.",
		sides:   input, on: on(bounds), when: boundsTightened, describe: describeBounds,
	},
	{
		ID: "scope-changed", Severity: finding.Breaking, Advice: "Export its objects, and create the CRD and them again",
		Summary: "A CRD changed between namespaced and cluster-wide.",
		sides:   declared, on: on(scope), when: func(c Change) bool { return c.OldContract.Scope != "" && c.NewContract.Scope != "" },
		describe: func(c Change) description { return fromTo("changed scope", c.OldContract.Scope, c.NewContract.Scope) },
	},
	{
		ID: "identifier-changed", Severity: finding.Breaking, Advice: "Migrate the stored ids, and change what imports them",
		Summary: "A CloudFormation resource is identified by other properties, or by the same in another order.",
		sides:   declared, on: on(identifier),
		describe: func(c Change) description {
			return fromTo("changed its primary identifier", c.OldContract.Identifier, c.NewContract.Identifier)
		},
	},
	{
		ID: "now-create-only", Severity: finding.Breaking, Advice: "Replace the resource when it changes, instead of updating it",
		Summary: "A property of a CloudFormation resource can no longer be updated.",
		sides:   input, on: on(createOnly), when: func(c Change) bool { return c.New.CreateOnly && !c.Old.ReadOnly && !c.New.ReadOnly },
		describe: says("updatable", "create-only", "can no longer change without replacing the resource"),
	},
	{
		ID: "now-output-only", Severity: finding.Warning, Advice: "Check whether the provider sets it",
		Summary: "A discovery document now marks a field as read-only, so that Google ignores it in a request.",
		sides:   input, on: on(readOnly), when: func(c Change) bool { return c.New.ReadOnly && c.Kind == schema.Discovery },
		describe: says("settable", "output only", "is now ignored in a request"),
	},
	{
		ID: "validation-added", Severity: finding.Warning, Advice: "Try the existing manifests with `kubectl apply --dry-run=server`",
		Summary: "A field of a CRD has a new or different pattern, CEL rule, multiple or demand for unique items.",
		sides:   input, on: on(checks), when: func(c Change) bool { return len(newChecks(c)) > 0 }, describe: describeChecks,
	},
	{
		ID: "base-path-changed", Severity: finding.Warning, Advice: "Check that the old URLs are still served, or move the client",
		Summary: "The path of an operation's server changed, and with it the operation's URL.",
		sides:   declared, on: on(moved),
		describe: func(c Change) description { return fromTo("changed", c.OldContract.Bases, c.NewContract.Bases) },
	},
	{
		ID: "spec-unmatched", Severity: finding.Warning, Advice: "Check that the spec is of the same API and version as the responses",
		Summary: "Most of the endpoints that were held against a spec match none of its operations.",
		sides:   sampled, on: on(unmatched),
		describe: says("unmatched", "unchecked", "match no operation of the spec, so they were not checked"),
	},
	{
		ID: "list-of-one-flip", Severity: finding.Breaking, Advice: "Pin MaxItemsOne in a Pulumi bridge, and check configurations with several",
		Summary: "A block gained or lost MaxItems=1, which turns its Pulumi type from an array to an object or back.",
		sides:   input, on: on(maxItems), when: flipsListOfOne,
		describe: func(c Change) description {
			d := fromTo("changed", limits(c.Old), limits(c.New))
			d.predicate += ", which flips its Pulumi type between an object and an array"
			return d
		},
	},
	{
		ID: "enum-value-removed", Severity: finding.Breaking, Advice: editAdvice,
		Summary: "An input no longer takes a value that it did.",
		sides:   input, on: on(enum), when: func(c Change) bool { return c.New.Enum != nil && (c.Old.Enum == nil || len(lostWords(c)) > 0) },
		describe: func(c Change) description {
			if c.Old.Enum == nil {
				return description{before: "any value", after: list(c.New.Enum), predicate: "now takes only " + list(c.New.Enum)}
			}
			lost := list(lostWords(c))
			return description{before: list(c.Old.Enum), after: list(c.New.Enum), predicate: "no longer takes " + lost, cause: lost}
		},
	},
	{
		ID: "schema-version-lowered", Severity: finding.Breaking, Advice: "Do not upgrade: the provider will refuse the stored state",
		Summary: "A resource's schema version went down.",
		sides:   declared, on: on(version), when: func(c Change) bool { return c.NewContract.Version < c.OldContract.Version }, describe: describeVersion,
	},
	{
		ID: "schema-version-raised", Severity: finding.Warning, Advice: "Try its state upgrade first with `drift rehearse`",
		Summary: "A resource's schema version went up, so its stored state will be rewritten.",
		sides:   declared, on: on(version), when: func(c Change) bool { return c.NewContract.Version > c.OldContract.Version }, describe: describeVersion,
	},
	{
		ID: "storage-version-changed", Severity: finding.Warning, Advice: "Migrate the stored objects before the old version is dropped",
		Summary: "A CRD stores its objects in another version.",
		sides:   declared, on: on(storage),
		describe: func(c Change) description {
			return fromTo("changed its storage version", c.OldContract.Storage, c.NewContract.Storage)
		},
	},
	{
		ID: "deprecated", Severity: finding.Warning, Advice: "Move off it before it is removed",
		Summary: "A schema now marks something as deprecated.",
		sides:   declared, on: on(deprecated), when: func(c Change) bool {
			return c.New == nil && c.NewContract.Deprecated || c.New != nil && c.New.Deprecated
		},
		describe: says("current", "deprecated", "is now deprecated"),
	},
	{
		ID: "sensitivity-changed", Severity: finding.Warning, Advice: "Check the outputs and logs that show it",
		Summary: "A value became sensitive, or stopped being so.",
		sides:   declared, on: on(sensitive), describe: func(c Change) description { return describeFlag("sensitive", c.New.Sensitive) },
	},
	{
		ID: "write-only-changed", Severity: finding.Warning, Advice: "Check what reads it back from state",
		Summary: "An attribute became write-only, or stopped being so.",
		sides:   declared, on: on(writeOnly), describe: func(c Change) description { return describeFlag("write-only", c.New.WriteOnly) },
	},
	{
		ID: "computed-lost", Severity: finding.Warning, Advice: "Set it wherever its value matters, or expect a diff",
		Summary: "The provider no longer fills in an attribute that is left unset.",
		sides:   input, on: on(computed), when: func(c Change) bool { return !c.New.Computed && c.New.Optional && !c.Kind.IsModel() },
		describe: func(Change) description { return describeFlag("computed", false) },
	},
	{
		ID: "syntax-changed", Severity: finding.Warning, Advice: "Rewrite `name { }` as `name = { }`, or the reverse",
		Summary: "A block became an attribute, or an attribute a block.",
		sides:   declared, on: on(syntax), when: func(c Change) bool { return (c.Old.Syntax == schema.Block) != (c.New.Syntax == schema.Block) },
		describe: func(c Change) description {
			if c.New.Syntax == schema.Block {
				return fromTo("changed", "attribute", "block")
			}
			return fromTo("changed", "block", "attribute")
		},
	},
}

// The rules that a rehearsal of state upgrades applies.
const (
	UpgradePanicked     finding.RuleID = "upgrade-panicked"
	UpgradeDisconnected finding.RuleID = "upgrade-disconnected"
	UpgradeFailed       finding.RuleID = "upgrade-failed"
	UpgradeWarned       finding.RuleID = "upgrade-warned"
)

var rehearsalRules = []*Rule{
	{
		ID: UpgradePanicked, Severity: finding.Breaking, Advice: "Hold the upgrade, unless that line only lacks a configured client",
		Summary: "The provider panicked while upgrading a stored resource.",
	},
	{
		ID: UpgradeDisconnected, Severity: finding.Breaking, Advice: "Hold the upgrade, and report it with its rate",
		Summary: "The provider broke the connection, or never answered, while upgrading a stored resource.",
	},
	{
		ID: UpgradeFailed, Severity: finding.Breaking, Advice: "Hold the upgrade, or go through an intermediate release",
		Summary: "The provider answered the upgrade of a stored resource with an error.",
	},
	{
		ID: UpgradeWarned, Severity: finding.Warning, Advice: "Read the warning before upgrading",
		Summary: "The provider answered the upgrade of a stored resource with a warning.",
	},
}

func says(before, after, predicate string) func(Change) description {
	return func(Change) description { return description{before: before, after: after, predicate: predicate} }
}

func nestingChanged(c Change) bool {
	nested := func(n *schema.Node) bool { return n.Syntax == schema.Block || n.Syntax == schema.NestedType }
	return c.Side != sampled && nested(c.Old) && nested(c.New)
}

func isID(c Change) bool { return slices.Equal(c.Path, schema.Path{schema.Field("id")}) }

func flipsListOfOne(c Change) bool {
	return c.Kind == schema.TerraformProvider && (c.Old.MaxItems == 1) != (c.New.MaxItems == 1)
}

func lostWords(c Change) []string { return without(c.Old.Enum, c.New.Enum) }

func limits(n *schema.Node) string {
	if n.MaxItems == 0 {
		return fmt.Sprintf("%d or more items", n.MinItems)
	}
	return fmt.Sprintf("%d-%d items", n.MinItems, n.MaxItems)
}

func describeVersion(c Change) description {
	return fromTo("changed schema version", strconv.FormatInt(c.OldContract.Version, 10), strconv.FormatInt(c.NewContract.Version, 10))
}

func describeFlag(flag string, set bool) description {
	if set {
		return description{before: "not " + flag, after: flag, predicate: "is now " + flag}
	}
	return description{before: flag, after: "not " + flag, predicate: "is no longer " + flag}
}
