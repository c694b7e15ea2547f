package diff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// schemaConditions are about what only a schema can say.
var schemaConditions = conditions{
	rules.ResourceRemoved: {
		sides: declared, facts: on(Offer),
		describe: says("present", "absent", "was removed"),
	},
	rules.VersionDropped: {
		sides: declared, facts: on(PartOffer),
		when:     func(d Difference) bool { return d.Kind == schema.CRD },
		describe: says("served", "absent", "is no longer served"),
	},
	rules.StatusRemoved: {
		sides: declared, facts: on(PartOffer),
		when:     func(d Difference) bool { return d.Kind.IsModel() && d.Contract.Status.Succeeded() },
		describe: says("present", "absent", "is no longer a status of this operation"),
	},
	rules.AttributeRemoved: {
		sides: declared, facts: on(Presence),
		when:     Difference.IsRemoval,
		describe: func(d Difference) description { return words(declaredType(d.Old), "absent", "was removed") },
	},
	rules.NestingChanged: {
		sides: declared, facts: on(Types, Nesting),
		when: nestingChanged,
		describe: func(d Difference) description {
			return fromTo("changed nesting", string(d.Old.Nesting), string(d.New.Nesting))
		},
	},
	rules.NewlyRequired: {
		sides: Input, facts: on(Optional, Presence),
		when:     func(d Difference) bool { return len(d.Path) > 0 && d.New != nil && !d.New.Optional },
		describe: describeRequired,
	},
	rules.NoLongerSettable: {
		sides: Input, facts: on(ReadOnly),
		when:     func(d Difference) bool { return d.New.ReadOnly && !isID(d) && d.Kind != schema.Discovery },
		describe: says("settable", "computed", "can no longer be set"),
	},
	rules.NowOutputOnly: {
		sides: Input, facts: on(ReadOnly),
		when:     func(d Difference) bool { return d.New.ReadOnly && d.Kind == schema.Discovery },
		describe: says("settable", "output only", "is now ignored in a request"),
	},
	rules.LimitsTightened: {
		sides: Input, facts: on(MinItems, MaxItems),
		when:     limitsTightened,
		describe: func(d Difference) description { return fromTo("tightened its limits", limits(d.Old), limits(d.New)) },
	},
	rules.ListOfOneFlip: {
		sides: Input, facts: on(MaxItems),
		when:     flipsListOfOne,
		describe: describeFlip,
	},
	rules.BoundsTightened: {
		sides: Input, facts: on(Bounds),
		when:     boundsTightened,
		describe: describeBounds,
	},
	rules.ValidationAdded: {
		sides: Input, facts: on(Checks),
		when:     func(d Difference) bool { return len(checksOnlyIn(d.New, d.Old)) > 0 },
		describe: describeChecks,
	},
	rules.EnumValueRemoved: {
		sides: Input, facts: on(Enum),
		when:     func(d Difference) bool { return d.New.Enum != nil && (d.Old.Enum == nil || len(d.LostWords()) > 0) },
		describe: describeLostWords,
	},
	rules.NowCreateOnly: {
		sides: Input, facts: on(CreateOnly),
		when: func(d Difference) bool {
			return d.New.CreateOnly && !d.Old.ReadOnly && !d.New.ReadOnly && !isOfPackage(d)
		},
		describe: says("updatable", "create-only", "can no longer change without replacing the resource"),
	},
	rules.ScopeChanged: {
		sides: declared, facts: on(Scope),
		when: func(d Difference) bool { return d.OldContract.Scope != "" && d.NewContract.Scope != "" },
		describe: func(d Difference) description {
			return fromTo("changed scope", d.OldContract.Scope, d.NewContract.Scope)
		},
	},
	rules.IdentifierChanged: {
		sides: declared, facts: on(Identifier),
		describe: func(d Difference) description {
			return fromTo("changed its primary identifier", d.OldContract.Identifier, d.NewContract.Identifier)
		},
	},
	rules.BasePathChanged: {
		sides: declared, facts: on(BasePath),
		describe: func(d Difference) description { return fromTo("changed", d.OldContract.Bases, d.NewContract.Bases) },
	},
	rules.SchemaVersionLowered: {
		sides: declared, facts: on(Version),
		when:     func(d Difference) bool { return d.NewContract.Version < d.OldContract.Version },
		describe: describeVersion,
	},
	rules.SchemaVersionRaised: {
		sides: declared, facts: on(Version),
		when:     func(d Difference) bool { return d.NewContract.Version > d.OldContract.Version },
		describe: describeVersion,
	},
	rules.StorageVersionChanged: {
		sides: declared, facts: on(Storage),
		describe: func(d Difference) description {
			return fromTo("changed its storage version", d.OldContract.Storage, d.NewContract.Storage)
		},
	},
	rules.Deprecated: {
		sides: declared, facts: on(Deprecated),
		when:     isNowDeprecated,
		describe: says("current", "deprecated", "is now deprecated"),
	},
	rules.SensitivityChanged: {
		sides: declared, facts: on(Sensitive),
		describe: func(d Difference) description { return describeFlag("sensitive", d.New.Sensitive) },
	},
	rules.WriteOnlyChanged: {
		sides: declared, facts: on(WriteOnly),
		describe: func(d Difference) description { return describeFlag("write-only", d.New.WriteOnly) },
	},
	rules.ComputedLost: {
		sides: Input, facts: on(Computed),
		when:     func(d Difference) bool { return !d.New.Computed && d.New.Optional && !d.Kind.IsModel() },
		describe: func(d Difference) description { return describeFlag("computed", d.New.Computed) },
	},
	rules.SyntaxChanged: {
		sides: declared, facts: on(Syntax),
		when:     func(d Difference) bool { return syntaxOf(d.Old) != syntaxOf(d.New) },
		describe: func(d Difference) description { return fromTo("changed", syntaxOf(d.Old), syntaxOf(d.New)) },
	},
}

func nestingChanged(d Difference) bool {
	isNested := func(n *schema.Node) bool { return n.Syntax == schema.Block || n.Syntax == schema.NestedType }
	return d.Side != Sampled && isNested(d.Old) && isNested(d.New)
}

func isID(d Difference) bool { return slices.Equal(d.Path, schema.Path{schema.Field("id")}) }

// isNowDeprecated is about a value, or else about a whole contract.
func isNowDeprecated(d Difference) bool {
	if d.New == nil {
		return d.NewContract.Deprecated
	}
	return d.New.Deprecated
}

// limitsTightened takes a MaxItems of 0 for no limit.
func limitsTightened(d Difference) bool {
	if d.Fact == MinItems {
		return d.New.MinItems > d.Old.MinItems
	}
	takesFewer := d.New.MaxItems != 0 && (d.Old.MaxItems == 0 || d.New.MaxItems < d.Old.MaxItems)
	return takesFewer && !flipsListOfOne(d)
}

func flipsListOfOne(d Difference) bool {
	return d.Kind == schema.TerraformProvider && (d.Old.MaxItems == 1) != (d.New.MaxItems == 1)
}

func limits(n *schema.Node) string {
	if n.MaxItems == 0 {
		return fmt.Sprintf("%d or more items", n.MinItems)
	}
	return fmt.Sprintf("%d-%d items", n.MinItems, n.MaxItems)
}

// syntaxOf says how a configuration writes the value.
func syntaxOf(n *schema.Node) string {
	if n.Syntax == schema.Block {
		return "block"
	}
	return "attribute"
}

func describeRequired(d Difference) description {
	if d.Old == nil {
		return words("absent", "required", "is new, and required")
	}
	return words("optional", "required", "is now required")
}

func describeFlip(d Difference) description {
	text := fromTo("changed", limits(d.Old), limits(d.New))
	text.predicate += ", which flips its Pulumi type between an object and an array"
	return text
}

func describeLostWords(d Difference) description {
	left := list(d.New.Enum)
	if d.Old.Enum == nil {
		return words("any value", left, "now takes only "+left)
	}
	lost := list(d.LostWords())
	return words(list(d.Old.Enum), left, "no longer takes "+lost).causedBy(lost)
}

func describeVersion(d Difference) description {
	was := strconv.FormatInt(d.OldContract.Version, 10)
	is := strconv.FormatInt(d.NewContract.Version, 10)
	return fromTo("changed schema version", was, is)
}

func describeFlag(flag string, isSet bool) description {
	if isSet {
		return words("not "+flag, flag, "is now "+flag)
	}
	return words(flag, "not "+flag, "is no longer "+flag)
}
