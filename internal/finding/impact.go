package finding

import (
	"slices"
)

// Impact is what a change does to the provider.
type Impact string

// The impacts. Unknown means that a judge lost track of the change, and never that it is safe.
const (
	Panic        Impact = "panic"
	Orphan       Impact = "orphan"
	Inconsistent Impact = "inconsistent"
	Vanishes     Impact = "vanishes"
	Hang         Impact = "hang"
	DecodeError  Impact = "decode-error"
	ReadError    Impact = "read-error"
	Replace      Impact = "replace"
	Diff         Impact = "diff"
	ZeroValue    Impact = "zero-value"
	Unread       Impact = "unread"
	Unknown      Impact = "unknown"
)

// Impacts lists them, worst first. Unknown is last since any verdict says more.
var Impacts = []Impact{
	Panic, Orphan, Vanishes, Hang, Inconsistent, DecodeError, ReadError, Replace, Diff, ZeroValue, Unread, Unknown,
}

// Compare is positive if i is worse than other. Either may be empty, which is the mildest.
func (i Impact) Compare(other Impact) int { return other.rank() - i.rank() }

func (i Impact) rank() int {
	if i == "" {
		return len(Impacts)
	}
	return slices.Index(Impacts, i)
}

// Fails reports whether the call does not come back with its resource.
func (i Impact) Fails() bool { return i.Compare(Replace) > 0 }

// ChangesPlan reports whether the read succeeds, and the next plan then replaces or updates the resource.
func (i Impact) ChangesPlan() bool { return i == Replace || i == Diff }

// Harms reports whether a user would notice it: as a failure, or in the next plan.
func (i Impact) Harms() bool { return i.Fails() || i.ChangesPlan() }
