package schema

// Gaps is a set of things that nobody looked for in a contract's answers. That the contract
// lacks one of them then does not mean that the answers did.
type Gaps uint8

// The gaps.
const (
	// UnknownMasks means that any string may have been blanked out.
	UnknownMasks Gaps = 1 << iota
	// UnknownLinks means that an answer may have had a Link header to a next page.
	UnknownLinks
	// UnknownUnions means that any object may have been a union.
	UnknownUnions
	// UnknownWidths means that any integer in XML may have been past 32 bits.
	UnknownWidths
)

// Has reports whether g holds any of the given gaps.
func (g Gaps) Has(gaps Gaps) bool { return g&gaps != 0 }
