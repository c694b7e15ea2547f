package accept

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/collect"
)

// To accept a change is to accept the reads that fail on it at that time. Its waivers keep a mark of each,
// and a read that later fails on another resource, at another line or in another way makes it a finding again.

// FailedRead is a read that failed on the live API.
type FailedRead struct {
	// Label is its type, as a contract's Resources have it.
	Label   string
	Address string
	Verdict finding.Verdict
}

// FailedReads are those of one probe.
type FailedReads []FailedRead

func (read FailedRead) place() finding.Place {
	var site finding.Site // only a panic has one
	if len(read.Verdict.Sites) > 0 {
		site = read.Verdict.Sites[0]
	}
	return site.Place(read.Address, string(read.Verdict.Impact))
}

// mayFailOn reports whether a change lies in the answer to a call that the read's type makes.
func (read FailedRead) mayFailOn(change finding.Change) bool {
	return change.NewContract != nil && slices.Contains(change.NewContract.Resources, read.Label)
}

// isBlamedOn reports whether a trial has shown the read to fail on a finding.
func (read FailedRead) isBlamedOn(f *finding.Finding) bool {
	return f.Proven && f.Impact.Fails() && slices.Contains(f.Addresses, read.Address)
}

// placesBehind returns those of the reads that a change may be the cause of.
func (failed FailedReads) placesBehind(change finding.Change) []finding.Place {
	var places []finding.Place
	for _, read := range failed {
		if read.mayFailOn(change) {
			places = append(places, read.place())
		}
	}
	return places
}

// reachOf joins the marks of some waivers.
func reachOf(waivers ...schema.Waiver) finding.Reach {
	var marks []finding.Mark
	for _, w := range waivers {
		for _, mark := range w.Fails {
			marks = append(marks, finding.Mark(mark))
		}
	}
	return finding.Reach{}.With(marks)
}

// extend adds to a waiver the reads that now fail.
func extend(w *schema.Waiver, places []finding.Place) {
	reach := reachOf(*w).With(places...)
	w.Fails = nil
	for _, mark := range reach {
		w.Fails = append(w.Fails, string(mark))
	}
}

// HaveOutgrown reports whether a read fails that the waivers of an accepted finding have no mark of.
func (failed FailedReads) HaveOutgrown(snapshot *schema.Set, f *finding.Finding) bool {
	reach := reachOf(waiversOf(snapshot, f)...)
	return slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
		return !reach.Covers(failed.placesBehind(change)...)
	})
}

// LacksMarks reports whether a waiver of an accepted finding does not say which reads failed.
func LacksMarks(snapshot *schema.Set, f *finding.Finding) bool {
	return slices.ContainsFunc(waiversOf(snapshot, f), func(w schema.Waiver) bool { return len(w.Fails) == 0 })
}

// wasAccepted reports whether a read failed in this way when a finding was accepted.
func (read FailedRead) wasAccepted(snapshot *schema.Set, f *finding.Finding) bool {
	return slices.ContainsFunc(waiversOf(snapshot, f), func(w schema.Waiver) bool {
		if len(w.Fails) > 0 {
			return reachOf(w).Covers(read.place())
		}
		// A waiver with no marks stands for the types that its contract had.
		contract := snapshot.Contracts[w.Contract]
		return contract == nil || slices.Contains(contract.Resources, read.Label)
	})
}

// causes returns the accepted findings that a read may have failed on. A finding
// names only the reads with its worst impact, so the others go by their type.
func (read FailedRead) causes(accepted []*finding.Finding) []*finding.Finding {
	named := slices.DeleteFunc(slices.Clone(accepted), func(f *finding.Finding) bool { return !read.isBlamedOn(f) })
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(accepted), func(f *finding.Finding) bool {
		return !f.Impact.Fails() || !slices.ContainsFunc(f.Changes, read.mayFailOn)
	})
}

// Spread returns the accepted findings behind the reads that nothing else accounts for, and
// has them name those reads. others are the probe's findings that its snapshot has not accepted.
func (failed FailedReads) Spread(snapshot *schema.Set, accepted, others []*finding.Finding) []*finding.Finding {
	var spread []*finding.Finding
	for _, read := range failed {
		causes := read.causes(accepted)
		wasAccepted := slices.ContainsFunc(causes, func(f *finding.Finding) bool { return read.wasAccepted(snapshot, f) })
		if wasAccepted || slices.ContainsFunc(others, read.isBlamedOn) {
			continue
		}
		for _, f := range causes {
			if !slices.Contains(f.Addresses, read.Address) {
				f.Addresses = append(slices.Clip(f.Addresses), read.Address)
			}
		}
		spread = append(spread, causes...)
	}
	return collect.Distinct(spread)
}
