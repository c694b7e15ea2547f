package diff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// declaredRules judge what only a schema can say.
var declaredConditions = conditions{
	rules.ResourceRemoved: {
		sides:    declared,
		facts:    on(withdrawn),
		describe: says("present", "absent", "was removed"),
	},
	rules.VersionDropped: {
		sides:    declared,
		facts:    on(partWithdrawn),
		when:     func(c Difference) bool { return c.Kind == schema.CRD },
		describe: says("served", "absent", "is no longer served"),
	},
	rules.StatusRemoved: {
		sides:    declared,
		facts:    on(partWithdrawn),
		when:     func(c Difference) bool { return c.Kind.IsModel() && c.Contract.Status.Succeeded() },
		describe: says("present", "absent", "is no longer a status of this operation"),
	},
	rules.AttributeRemoved: {
		sides: declared,
		facts: on(removed),
		describe: func(c Difference) description {
			return description{before: declaredType(c.Old), after: "absent", predicate: "was removed"}
		},
	},
	rules.NestingChanged: {
		sides: declared,
		facts: on(types, nesting),
		when:  nestingChanged,
		describe: func(c Difference) description {
			return fromTo("changed nesting", string(c.Old.Nesting), string(c.New.Nesting))
		},
	},
	rules.NewlyRequired: {
		sides: input,
		facts: on(optional, added),
		when:  func(c Difference) bool { return len(c.Path) > 0 && !c.New.Optional },
		describe: func(c Difference) description {
			if c.Old == nil {
				return description{before: "absent", after: "required", predicate: "is new, and required"}
			}
			return description{before: "optional", after: "required", predicate: "is now required"}
		},
	},
	rules.NoLongerSettable: {
		sides:    input,
		facts:    on(readOnly),
		when:     func(c Difference) bool { return c.New.ReadOnly && !isID(c) && c.Kind != schema.Discovery },
		describe: says("settable", "computed", "can no longer be set"),
	},
	rules.LimitsTightened: {
		sides: input,
		facts: on(minItems, maxItems),
		when: func(c Difference) bool {
			if c.Aspect == minItems {
				return c.New.MinItems > c.Old.MinItems
			}
			return !flipsListOfOne(c) && c.New.MaxItems != 0 && (c.Old.MaxItems == 0 || c.New.MaxItems < c.Old.MaxItems)
		},
		describe: func(c Difference) description { return fromTo("tightened its limits", limits(c.Old), limits(c.New)) },
	},
	rules.BoundsTightened: {
		sides:    input,
		facts:    on(bounds),
		when:     boundsTightened,
		describe: describeBounds,
	},
	rules.ScopeChanged: {
		sides: declared,
		facts: on(scope),
		when:  func(c Difference) bool { return c.OldContract.Scope != "" && c.NewContract.Scope != "" },
		describe: func(c Difference) description {
			return fromTo("changed scope", c.OldContract.Scope, c.NewContract.Scope)
		},
	},
	rules.IdentifierChanged: {
		sides: declared,
		facts: on(identifier),
		describe: func(c Difference) description {
			return fromTo("changed its primary identifier", c.OldContract.Identifier, c.NewContract.Identifier)
		},
	},
	rules.NowCreateOnly: {
		sides:    input,
		facts:    on(createOnly),
		when:     func(c Difference) bool { return c.New.CreateOnly && !c.Old.ReadOnly && !c.New.ReadOnly },
		describe: says("updatable", "create-only", "can no longer change without replacing the resource"),
	},
	rules.NowOutputOnly: {
		sides:    input,
		facts:    on(readOnly),
		when:     func(c Difference) bool { return c.New.ReadOnly && c.Kind == schema.Discovery },
		describe: says("settable", "output only", "is now ignored in a request"),
	},
	rules.ValidationAdded: {
		sides:    input,
		facts:    on(checks),
		when:     func(c Difference) bool { return len(newChecks(c)) > 0 },
		describe: describeChecks,
	},
	rules.BasePathChanged: {
		sides:    declared,
		facts:    on(moved),
		describe: func(c Difference) description { return fromTo("changed", c.OldContract.Bases, c.NewContract.Bases) },
	},
	rules.SpecUnmatched: {
		sides:    sampled,
		facts:    on(unmatched),
		describe: says("unmatched", "unchecked", "match no operation of the spec, so they were not checked"),
	},
	rules.ListOfOneFlip: {
		sides: input,
		facts: on(maxItems),
		when:  flipsListOfOne,
		describe: func(c Difference) description {
			d := fromTo("changed", limits(c.Old), limits(c.New))
			d.predicate += ", which flips its Pulumi type between an object and an array"
			return d
		},
	},
	rules.EnumValueRemoved: {
		sides: input,
		facts: on(enum),
		when:  func(c Difference) bool { return c.New.Enum != nil && (c.Old.Enum == nil || len(LostWords(c)) > 0) },
		describe: func(c Difference) description {
			if c.Old.Enum == nil {
				return description{before: "any value", after: list(c.New.Enum), predicate: "now takes only " + list(c.New.Enum)}
			}
			lost := list(LostWords(c))
			return description{before: list(c.Old.Enum), after: list(c.New.Enum), predicate: "no longer takes " + lost, cause: lost}
		},
	},
	rules.SchemaVersionLowered: {
		sides:    declared,
		facts:    on(version),
		when:     func(c Difference) bool { return c.NewContract.Version < c.OldContract.Version },
		describe: describeVersion,
	},
	rules.SchemaVersionRaised: {
		sides:    declared,
		facts:    on(version),
		when:     func(c Difference) bool { return c.NewContract.Version > c.OldContract.Version },
		describe: describeVersion,
	},
	rules.StorageVersionChanged: {
		sides: declared,
		facts: on(storage),
		describe: func(c Difference) description {
			return fromTo("changed its storage version", c.OldContract.Storage, c.NewContract.Storage)
		},
	},
	rules.Deprecated: {
		sides: declared,
		facts: on(deprecated),
		when: func(c Difference) bool {
			return c.New == nil && c.NewContract.Deprecated || c.New != nil && c.New.Deprecated
		},
		describe: says("current", "deprecated", "is now deprecated"),
	},
	rules.SensitivityChanged: {
		sides:    declared,
		facts:    on(sensitive),
		describe: func(c Difference) description { return describeFlag("sensitive", c.New.Sensitive) },
	},
	rules.WriteOnlyChanged: {
		sides:    declared,
		facts:    on(writeOnly),
		describe: func(c Difference) description { return describeFlag("write-only", c.New.WriteOnly) },
	},
	rules.ComputedLost: {
		sides:    input,
		facts:    on(computed),
		when:     func(c Difference) bool { return !c.New.Computed && c.New.Optional && !c.Kind.IsModel() },
		describe: func(Difference) description { return describeFlag("computed", false) },
	},
	rules.SyntaxChanged: {
		sides: declared,
		facts: on(syntax),
		when:  func(c Difference) bool { return (c.Old.Syntax == schema.Block) != (c.New.Syntax == schema.Block) },
		describe: func(c Difference) description {
			if c.New.Syntax == schema.Block {
				return fromTo("changed", "attribute", "block")
			}
			return fromTo("changed", "block", "attribute")
		},
	},
}

func says(before, after, predicate string) func(Difference) description {
	return func(Difference) description { return description{before: before, after: after, predicate: predicate} }
}

func nestingChanged(c Difference) bool {
	nested := func(n *schema.Node) bool { return n.Syntax == schema.Block || n.Syntax == schema.NestedType }
	return c.Side != sampled && nested(c.Old) && nested(c.New)
}

func isID(c Difference) bool { return slices.Equal(c.Path, schema.Path{schema.Field("id")}) }

func flipsListOfOne(c Difference) bool {
	return c.Kind == schema.TerraformProvider && (c.Old.MaxItems == 1) != (c.New.MaxItems == 1)
}

func LostWords(c Difference) []string { return Without(c.Old.Enum, c.New.Enum) }

func limits(n *schema.Node) string {
	if n.MaxItems == 0 {
		return fmt.Sprintf("%d or more items", n.MinItems)
	}
	return fmt.Sprintf("%d-%d items", n.MinItems, n.MaxItems)
}

func describeVersion(c Difference) description {
	return fromTo("changed schema version", strconv.FormatInt(c.OldContract.Version, 10), strconv.FormatInt(c.NewContract.Version, 10))
}

func describeFlag(flag string, set bool) description {
	if set {
		return description{before: "not " + flag, after: flag, predicate: "is now " + flag}
	}
	return description{before: flag, after: "not " + flag, predicate: "is no longer " + flag}
}
