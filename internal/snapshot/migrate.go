package snapshot

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/urn"
)

// This file holds all that drift knows of older snapshots. Loading turns what an older one did not
// record into plain facts of the model, and saving writes back those that are still true.

// format1Gaps are what format 1 did not record of an answer. Nor did it record the questions.
const format1Gaps = schema.UnknownMasks | schema.UnknownLinks | schema.UnknownUnions

// wholeReading is the "reading" of a snapshot that has subtypes, the keywords of OpenAPI 3.1
// and 3.2, further media types, constraints and the defaults of a Pulumi package. Earlier snapshots have no such key.
const wholeReading = 2

// olderContract has the keys of a contract that the model does not.
type olderContract struct {
	// Format1 marks a contract that came from format 1, and has not been recorded since.
	Format1 bool `json:"format_1,omitzero"`
	// Widths marks XML whose integers have their widths. Earlier snapshots have none.
	Widths bool `json:"widths,omitzero"`
	retired
}

// olderLine has the keys of a node that the model does not.
type olderLine struct {
	// Defaulted said that a null which was sent did not come back.
	Defaulted bool `json:"defaulted,omitzero"`
	retired
}

func (l line) migratedSupport() schema.Support {
	support := l.Support
	if l.Defaulted {
		support.Replaced |= schema.Null
	}
	return support
}

// retired has the keys that are still accepted, and mean nothing any more.
type retired struct {
	Since int `json:"since,omitzero"`
}

// migrate gives a set that was just decoded what its file's format and markers imply.
func migrate(set *schema.Set, stored *file) {
	switch set.Kind {
	case schema.OpenAPI, schema.CRD:
		set.PartlyRead = stored.Reading < wholeReading
	case schema.PulumiPackage:
		set.LacksDefaults = stored.Reading < wholeReading
	case schema.Responses, schema.State:
		for id, c := range set.Contracts {
			migrateInferred(c, set.Kind, stored.Format == 1 || stored.Contracts[id].Format1)
			if c.XML && !stored.Contracts[id].Widths {
				c.Gaps |= schema.UnknownWidths
			}
		}
		migrateDeprecated(set)
	}
}

func migrateInferred(c *schema.Contract, kind schema.Kind, isFormat1 bool) {
	if isFormat1 {
		c.Gaps = format1Gaps
	}
	if kind == schema.State {
		c.Boxed = boxedIn(c.Root)
		dropProviderCode(c)
	}
	// A contract that lists no questions had the one question of a live probe, unless it is too old to list them.
	if kind == schema.Responses && len(c.Questions) == 0 && !isFormat1 {
		c.Questions = []schema.Question{{}}
	}
}

// dropProviderCode takes out the key that has a dynamic resource's code, which snapshots used to take for a value.
func dropProviderCode(c *schema.Contract) {
	for _, name := range []string{schema.Inputs, schema.Outputs} {
		if side := c.Root.Child(schema.Field(name)); side != nil && urn.IsDynamic(c.ID.Subject) {
			side.RemoveChild(schema.Field(schema.ProviderCode))
		}
	}
}

// migrateDeprecated is for the mark "deprecated" on an answer, which said that its header was accepted. Its date or
// release was never reported, so only an announcement without either stays accepted.
func migrateDeprecated(set *schema.Set) {
	for _, c := range set.Sorted() {
		if c.Deprecated {
			c.Deprecated = false
			c.Announced.Deprecated = true
			set.Waived = append(set.Waived, schema.Waiver{Rule: "endpoint-deprecated", Contract: c.ID, Announced: c.Announced})
		}
	}
}

// boxedIn finds what may be raw state's box around a dynamic value, {"value": …, "type": …}. Snapshots used to
// keep the box, and nothing in a file says whether it does. Around a string, the box passed for a map of strings.
func boxedIn(root *schema.Node) (paths []schema.Path) {
	root.Walk(func(path schema.Path, n *schema.Node) {
		switch {
		case slices.Equal(n.FieldNames(), []string{"type", "value"}):
			paths = append(paths, path.With(schema.Field("value")))
		case n.IsMap() && n.Values.Types == schema.String:
			paths = append(paths, path.With(schema.AnyValue))
		}
	})
	return paths
}

// readingOf returns the "reading" with which a set is saved, or 0 for none.
func readingOf(set *schema.Set) int {
	hasReading := set.Kind == schema.OpenAPI || set.Kind == schema.CRD || set.Kind == schema.CloudFormation
	hasDefaults := set.Kind == schema.PulumiPackage && !set.LacksDefaults
	if hasReading && !set.PartlyRead || hasDefaults {
		return wholeReading
	}
	return 0
}

// olderKeysOf returns the markers with which a contract is saved.
func olderKeysOf(c *schema.Contract, kind schema.Kind) olderContract {
	hasWidths := kind == schema.Responses && c.XML && !c.Gaps.Has(schema.UnknownWidths)
	return olderContract{Format1: c.Gaps.Has(format1Gaps), Widths: hasWidths}
}
