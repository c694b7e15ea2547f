package diff

import (
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// harmlessConditions are tried only on a difference that no other rule has taken.
var harmlessConditions = conditions{
	rules.OutOfRange: {
		sides: Sampled, facts: on(Span),
		shows:    showsType(schema.Integer),
		describe: says("in range", "out of range", "no longer fits the type that it is decoded into"),
	},
	rules.Added: {
		sides: anySide, facts: on(Presence, Types),
		when:     func(d Difference) bool { return d.IsAddition() || d.Fact == Types && d.Old.Types == schema.Null },
		describe: describeAddition,
	},
	rules.Narrowed: {
		sides: read, facts: on(Types, Optional),
		when: isNarrowed,
		describe: func(d Difference) description {
			return words(typesOf(d.Old), typesOf(d.New), "narrowed to "+always(d.New))
		},
	},
	rules.Unobserved: {
		sides: anySide, facts: on(Coverage),
		describe: func(d Difference) description {
			return words(typesOf(d.Old), "unobserved", "was not observed, so it was not checked")
		},
	},
	rules.NotInspected: {
		sides: anySide, facts: on(OpaqueBody),
		describe: func(d Difference) description {
			kinds := alternatives(d.Bodies)
			return words("opaque", d.Bodies.String(), "is "+kinds+", so it was not inspected").causedBy(kinds)
		},
	},
	rules.Loosened: {
		sides: Input, facts: on(Types, Optional, ReadOnly, Enum, MinItems, MaxItems, Bounds, Checks, CreateOnly),
		when:     func(d Difference) bool { return !d.New.ReadOnly },
		describe: describeLoosened,
	},
	rules.IDComputed: {
		sides: Input, facts: on(ReadOnly),
		when:     func(d Difference) bool { return d.New.ReadOnly && isID(d) },
		describe: says("optional", "computed", "is now computed only"),
	},
}

// isNarrowed is never true against a spec, which always allows more than one recording shows.
func isNarrowed(d Difference) bool {
	was := d.Old.Types
	is := d.New.Types
	becameRequired := d.Fact == Optional && !d.New.Optional
	hasFewerTypes := is.Kinds() != 0 && (was.Kinds() != is.Kinds() || was&^is == schema.Null)
	return !d.isAgainstSpec() && (becameRequired || hasFewerTypes)
}

func describeLoosened(d Difference) description {
	if d.Fact == CreateOnly && isOfPackage(d) {
		return words("replaces", "updatable", "is no longer marked as replacing its resource").causedBy("updatable")
	}
	return words("stricter", "looser", "now accepts more, or is no longer required")
}

func describeAddition(d Difference) description {
	switch {
	case d.Old != nil:
		predicate := "is " + article(d.New.Types&^schema.Null) + " (was only ever null)"
		return words("null", typesOf(d.New), predicate).causedBy("typed")
	case d.isAgainstSpec():
		return words("absent", typesOf(d.New), "is not in the spec")
	}
	return words("absent", typesOf(d.New), "was added")
}
