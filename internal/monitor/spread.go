package monitor

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/accept"
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/observe"
	"github.com/drift/drift/internal/report"
)

// failedReads describes the reads of an observation that failed on the live API.
func failedReads(seen observe.Observation) accept.FailedReads {
	var failed accept.FailedReads
	for _, entry := range seen.FailedReads() {
		verdict := seen.Recorded.Trials.Verdict(entry)
		failed = append(failed, accept.FailedRead{Label: entry.Call.Label(), Address: entry.Call.Address, Verdict: verdict})
	}
	return failed
}

// reportSpread moves back to r's findings the accepted changes of a probe on which more now fails than was accepted.
func reportSpread(r *report.Report, p *config.Probe, result checked) {
	if len(result.seen.FailedReads()) == 0 {
		return
	}
	accepted, others := findingsOf(r, p.Name)
	if len(accepted) == 0 {
		return
	}
	for _, f := range accepted {
		if f.Impact.Fails() && accept.LacksMarks(result.snapshot, f) {
			r.Notices = append(r.Notices, fmt.Sprintf("probe %q: its snapshot does not say which reads failed when "+
				"%s was accepted; run `drift accept %[2]s` again, so that any others are reported", p.Name, f.ShortID()))
		}
	}
	for _, f := range failedReads(result.seen).Spread(result.snapshot, accepted, others) {
		r.Ignored = slices.DeleteFunc(r.Ignored, func(ignored report.Ignored) bool { return ignored.Finding == f })
		r.Findings = append(r.Findings, f)
		r.Notices = append(r.Notices, fmt.Sprintf("probe %q: %s was accepted, but the provider now fails on it "+
			"for another resource, at another line or in another way", p.Name, f.ShortID()))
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
