package diff

import (
	"strings"

	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// harmlessRules apply only to a change that no other rule has taken.
var harmlessConditions = conditions{
	rules.OutOfRange: {
		sides:    sampled,
		facts:    on(newSpan),
		shows:    showsType(schema.Integer),
		describe: says("in range", "out of range", "no longer fits the type that it is decoded into"),
	},
	rules.Added: {
		sides: anySide,
		facts: on(added, types),
		when:  func(c Difference) bool { return c.Old == nil || c.Old.Types == schema.Null },
		describe: func(c Difference) description {
			if c.Old != nil {
				return description{before: "null", after: shape(c.New), predicate: "is " + article(c.New.Types&^schema.Null) + " (was only ever null)", cause: "typed"}
			}
			if c.AgainstSpec {
				return description{before: "absent", after: shape(c.New), predicate: "is not in the spec"}
			}
			return description{before: "absent", after: shape(c.New), predicate: "was added"}
		},
	},
	rules.Narrowed: {
		sides: read,
		facts: on(types, optional),
		when: func(c Difference) bool {
			fewerTypes := c.Old.Types.Kinds() != c.New.Types.Kinds() || c.Old.Types&^c.New.Types == schema.Null
			return !c.AgainstSpec && (c.Aspect == optional && !c.New.Optional || c.New.Types.Kinds() != 0 && fewerTypes)
		},
		describe: func(c Difference) description {
			return description{before: shape(c.Old), after: shape(c.New), predicate: "narrowed to " + always(c.New)}
		},
	},
	rules.Unobserved: {
		sides: anySide,
		facts: on(unobserved),
		describe: func(c Difference) description {
			return description{before: shape(c.Old), after: "unobserved", predicate: "was not observed, so it was not checked"}
		},
	},
	rules.NotInspected: {
		sides: anySide,
		facts: on(opaqueBody),
		describe: func(c Difference) description {
			kinds := strings.ReplaceAll(c.Bodies.String(), "|", " or ")
			return description{before: "opaque", after: c.Bodies.String(), predicate: "is " + kinds + ", so it was not inspected", cause: kinds}
		},
	},
	rules.Loosened: {
		sides:    input,
		facts:    on(types, optional, readOnly, enum, minItems, maxItems, bounds, checks, createOnly),
		when:     func(c Difference) bool { return !c.New.ReadOnly },
		describe: says("stricter", "looser", "now accepts more, or is no longer required"),
	},
	rules.IDComputed: {
		sides:    input,
		facts:    on(readOnly),
		when:     func(c Difference) bool { return c.New.ReadOnly && isID(c) },
		describe: says("optional", "computed", "is now computed only"),
	},
}
