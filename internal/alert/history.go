package alert

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

// history is all that Slack has been told of one cause, under whichever ids.
type history struct {
	toldFinding
	// open means that it was told, and has not cleared since.
	open bool
	// unsent means that earlier news of it still waits in the outbox.
	unsent bool
}

// historyOf joins some earlier findings. Of those that have cleared, only the damper counts.
func historyOf(ids []string, earlier map[string]toldFinding) (h history) {
	for _, id := range ids {
		told := earlier[id]
		h.Damper.Quiet = max(h.Damper.Quiet, told.Damper.Quiet)
		h.Damper.Needs = max(h.Damper.Needs, told.Damper.Needs)
		if told.Damper.Over {
			continue
		}
		h.open = true
		h.Rule = told.Rule
		h.Severity = max(h.Severity, told.Severity)
		h.Contracts = append(h.Contracts, told.Contracts...)
		h.Reach = h.Reach.Union(told.Reach)
		h.Parts = append(h.Parts, finding.Part{ID: id, Path: told.Path})
		h.Parts = append(h.Parts, told.Parts...)
	}
	return h
}

// newsIn returns what Slack must be told of f, if anything. uncalled are the contracts that earlier runs could not
// look at.
func (h history) newsIn(f *finding.Finding, uncalled []schema.ID) (news summary, isNews bool) {
	spread := h.newContracts(f, uncalled)
	switch {
	case !h.open, f.Severity > h.Severity:
		return summaryOf(f, nil), true
	case h.Rule == "":
		return summary{}, false // a memory of format 1 did not keep how far a finding had reached
	case h.hasNewField(f), h.harmsFurther(f):
		return summaryOf(f, nil), true
	case len(spread) == 0:
		return summary{}, false
	case h.unsent:
		return summaryOf(f, nil), true // "now also in" would replace an alert that nobody has read
	}
	return summaryOf(f, spread), true
}

func (h history) newContracts(f *finding.Finding, uncalled []schema.ID) []schema.ID {
	old := map[schema.ID]bool{}
	for _, id := range slices.Concat(h.Contracts, uncalled) {
		old[id] = true
	}
	return slices.DeleteFunc(slices.Clone(f.Contracts), func(id schema.ID) bool { return old[id] })
}

// hasNewField reports whether a field of another name has come to share the finding's cause.
func (h history) hasNewField(f *finding.Finding) bool {
	old := map[string]bool{}
	for _, part := range h.Parts {
		old[part.Path.Outside().Key()] = true
	}
	return slices.ContainsFunc(partsOf(f), func(part finding.Part) bool { return !old[part.Path.Outside().Key()] })
}

// harmsFurther reports whether its harm has reached a resource or line that it had not. That cannot be told if no
// reach was remembered.
func (h history) harmsFurther(f *finding.Finding) bool {
	return len(h.Reach) > 0 && !h.Reach.Covers(f.Places()...)
}

// partsOf lists every path at which a finding shows, its own first.
func partsOf(f *finding.Finding) []finding.Part {
	return append([]finding.Part{{ID: f.ID, Path: f.Path}}, f.Also...)
}

func distinctParts(parts []finding.Part) []finding.Part {
	var kept []finding.Part
	have := map[string]bool{}
	for _, part := range parts {
		if !have[part.ID] {
			have[part.ID] = true
			kept = append(kept, part)
		}
	}
	return kept
}
