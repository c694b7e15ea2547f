package diff

import (
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// OutOfRange is reported only where the source shows that it does not decode.
const OutOfRange finding.RuleID = "integer-out-of-range"

// harmlessRules apply only to a change that no other rule has taken.
var harmlessRules = []*Rule{
	{
		ID: OutOfRange, Severity: finding.Info, event: finding.OutOfSpan,
		Summary: "An integer is negative or too large for the unsigned or narrow type that it is decoded into. Only source analysis reports this, as breaking.",
		sides:   sampled, on: on(newSpan), shows: showsType(schema.Integer), describe: says("in range", "out of range", "no longer fits the type that it is decoded into"),
	},
	{
		ID: Added, Severity: finding.Info, event: finding.Appeared,
		Summary: "Something is new, or has shown its type for the first time.",
		sides:   anySide, on: on(added, types), when: func(c Change) bool { return c.Old == nil || c.Old.Types == schema.Null },
		describe: func(c Change) description {
			if c.Old != nil {
				return description{before: "null", after: shape(c.New), predicate: "is " + article(c.New.Types&^schema.Null) + " (was only ever null)", cause: "typed"}
			}
			if c.AgainstSpec {
				return description{before: "absent", after: shape(c.New), predicate: "is not in the spec"}
			}
			return description{before: "absent", after: shape(c.New), predicate: "was added"}
		},
	},
	{
		ID: "narrowed", Severity: finding.Info,
		Summary: "A value showed fewer types than before, or an optional key was always there.",
		sides:   read, on: on(types, optional),
		when: func(c Change) bool {
			fewerTypes := c.Old.Types.Kinds() != c.New.Types.Kinds() || c.Old.Types&^c.New.Types == schema.Null
			return !c.AgainstSpec && (c.Aspect == optional && !c.New.Optional || c.New.Types.Kinds() != 0 && fewerTypes)
		},
		describe: func(c Change) description {
			return description{before: shape(c.Old), after: shape(c.New), predicate: "narrowed to " + always(c.New)}
		},
	},
	{
		ID: Unobserved, Severity: finding.Info,
		Summary: "There was no evidence this time: an empty list, a null parent, an optional key or an endpoint not called.",
		sides:   anySide, on: on(unobserved),
		describe: func(c Change) description {
			return description{before: shape(c.Old), after: "unobserved", predicate: "was not observed, so it was not checked"}
		},
	},
	{
		ID: NotInspected, Severity: finding.Info,
		Summary: "A body is neither JSON nor XML, and never was.",
		sides:   anySide, on: on(opaqueBody),
		describe: func(c Change) description {
			kinds := strings.ReplaceAll(c.Bodies.String(), "|", " or ")
			return description{before: "opaque", after: c.Bodies.String(), predicate: "is " + kinds + ", so it was not inspected", cause: kinds}
		},
	},
	{
		ID: "loosened", Severity: finding.Info,
		Summary: "An input takes more than it did, or is no longer required.",
		sides:   input, on: on(types, optional, readOnly, enum, minItems, maxItems, bounds, checks, createOnly), when: func(c Change) bool { return !c.New.ReadOnly },
		describe: says("stricter", "looser", "now accepts more, or is no longer required"),
	},
	{
		ID: "id-computed", Severity: finding.Info,
		Summary: "A resource's id is now computed only, as it is after a move to the plugin framework.",
		sides:   input, on: on(readOnly), when: func(c Change) bool { return c.New.ReadOnly && isID(c) },
		describe: says("optional", "computed", "is now computed only"),
	},
}
