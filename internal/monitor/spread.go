package monitor

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// To accept a change is to accept the reads that fail on it at that time. Its waivers keep a mark of each,
// and a read that later fails on another resource, at another line or in another way makes it a finding again.

// failedRead is a read that failed on the live API.
type failedRead struct {
	label   string
	address string
	verdict finding.Verdict
}

func (m *Monitor) liveFailures(p *config.Probe, seen observe.Observation) (reads []failedRead) {
	for _, read := range failedIn(seen) {
		reads = append(reads, failedRead{read.Label(), read.Address, m.series(p, seen).LiveVerdict(read)})
	}
	return reads
}

func (read failedRead) place() finding.Place {
	var site finding.Site // only a panic has one
	if len(read.verdict.Sites) > 0 {
		site = read.verdict.Sites[0]
	}
	return site.Place(read.address, string(read.verdict.Impact))
}

// isSuspect reports whether a change lies in the answer to a call that the read's type makes.
func (read failedRead) isSuspect(change finding.Change) bool {
	return change.NewContract != nil && slices.Contains(change.NewContract.Resources, read.label)
}

// isBlamedOn reports whether a run has shown the read to fail on a finding.
func (read failedRead) isBlamedOn(f *finding.Finding) bool {
	return f.Proven && f.Impact.Fails() && slices.Contains(f.Addresses, read.address)
}

// placesBehind returns those of the reads that a change may be the cause of.
func placesBehind(reads []failedRead, change finding.Change) (places []finding.Place) {
	for _, read := range reads {
		if read.isSuspect(change) {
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

// waiversOf returns those that a snapshot has for a finding's changes.
func waiversOf(known *schema.Set, f *finding.Finding) []schema.Waiver {
	return slices.DeleteFunc(slices.Clone(known.Waived), func(w schema.Waiver) bool {
		return !slices.ContainsFunc(f.Changes, func(change finding.Change) bool {
			return w.Contract == change.Contract && slices.Equal(w.Path, change.Path)
		})
	})
}

// wasAccepted reports whether a read failed in this way when a finding was accepted.
func (read failedRead) wasAccepted(known *schema.Set, f *finding.Finding) bool {
	return slices.ContainsFunc(waiversOf(known, f), func(w schema.Waiver) bool {
		if len(w.Fails) > 0 {
			return reachOf(w).Covers(read.place())
		}
		// A waiver from before marks were kept stands for the types that its contract had.
		contract := known.Contracts[w.Contract]
		return contract == nil || slices.Contains(contract.Resources, read.label)
	})
}

// causes returns the accepted findings that a read may have failed on. A finding
// names only the reads with its worst impact, so the others go by their type.
func (read failedRead) causes(accepted []*finding.Finding) []*finding.Finding {
	named := slices.DeleteFunc(slices.Clone(accepted), func(f *finding.Finding) bool { return !read.isBlamedOn(f) })
	if len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(accepted), func(f *finding.Finding) bool {
		return !f.Impact.Fails() || !slices.ContainsFunc(f.Changes, read.isSuspect)
	})
}

// reportSpread moves back to r's findings the accepted changes on which more now fails than was accepted.
func (m *Monitor) reportSpread(r *report.Report, runs map[string]observe.Observation) {
	for i := range m.Config.Probes {
		p := &m.Config.Probes[i]
		reads := m.liveFailures(p, runs[p.Name])
		accepted, others := findingsOf(r, p.Name)
		if len(reads) == 0 || len(accepted) == 0 {
			continue
		}
		known, err := m.store().Load(p.Name)
		if err != nil {
			r.Fail(p.Name, err)
			continue
		}
		for _, f := range accepted {
			isUnmarked := func(w schema.Waiver) bool { return len(w.Fails) == 0 }
			if f.Impact.Fails() && slices.ContainsFunc(waiversOf(known, f), isUnmarked) {
				r.Notices = append(r.Notices, fmt.Sprintf("probe %q: its snapshot does not say which reads failed when "+
					"%s was accepted; run `drift accept %[2]s` again, so that any others are reported",
					p.Name, f.ShortID()))
			}
		}
		for _, f := range spread(known, reads, accepted, others) {
			r.Ignored = slices.DeleteFunc(r.Ignored, func(ignored report.Ignored) bool { return ignored.Finding == f })
			r.Findings = append(r.Findings, f)
			r.Notices = append(r.Notices, fmt.Sprintf("probe %q: %s was accepted, but the provider now fails on it "+
				"for another resource, at another line or in another way", p.Name, f.ShortID()))
		}
	}
}

// findingsOf divides those of a probe, ignored ones included, by whether its snapshot has accepted them.
func findingsOf(r *report.Report, probe string) (accepted, others []*finding.Finding) {
	for _, f := range r.Findings {
		if f.Probe == probe {
			others = append(others, f)
		}
	}
	for _, ignored := range r.Ignored {
		switch {
		case ignored.Probe != probe:
		case ignored.Accepted:
			accepted = append(accepted, ignored.Finding)
		default:
			others = append(others, ignored.Finding)
		}
	}
	return accepted, others
}

// spread returns the accepted findings behind the reads that nothing else accounts for, and has them name those reads.
func spread(known *schema.Set, reads []failedRead, accepted, others []*finding.Finding) (grown []*finding.Finding) {
	for _, read := range reads {
		causes := read.causes(accepted)
		wasAccepted := slices.ContainsFunc(causes, func(f *finding.Finding) bool { return read.wasAccepted(known, f) })
		if wasAccepted || slices.ContainsFunc(others, read.isBlamedOn) {
			continue
		}
		for _, f := range causes {
			if !slices.Contains(f.Addresses, read.address) {
				f.Addresses = append(slices.Clip(f.Addresses), read.address)
			}
			if !slices.Contains(grown, f) {
				grown = append(grown, f)
			}
		}
	}
	return grown
}
