package accept

import (
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// To accept an announced removal is to accept its date and its severity. Recording does not accept one, and does not
// forget that it was accepted.

// HasAccepted reports whether a snapshot, which may be nil, has accepted what a contract announces. isDue is set if
// the removal is now breaking.
func HasAccepted(snapshot *schema.Set, id schema.ID, announced schema.Announcement, isDue bool) bool {
	return snapshot != nil && slices.ContainsFunc(snapshot.Waived, func(w schema.Waiver) bool {
		return isForCall(w, id) && !announced.EndsBefore(w.Announced) && (w.Due || !isDue)
	})
}

// isForCall reports whether a waiver is for the removal of a contract's call, under whichever status.
func isForCall(w schema.Waiver, id schema.ID) bool {
	return w.Announced.Deprecated && w.Contract.Method == id.Method && w.Contract.Operation == id.Operation &&
		route.Key(w.Contract.Route) == route.Key(id.Route)
}

// WaiveAnnounced has a snapshot accept those of the findings that are announced removals.
func WaiveAnnounced(snapshot *schema.Set, findings []*finding.Finding) {
	snapshot.Waived = slices.Clone(snapshot.Waived)
	for _, f := range findings {
		if !f.Announced.Deprecated {
			continue
		}
		for _, id := range f.Contracts {
			isOutdated := func(w schema.Waiver) bool { return w.Contract == id && w.Announced.Deprecated }
			snapshot.Waived = slices.DeleteFunc(snapshot.Waived, isOutdated)
			snapshot.Waived = append(snapshot.Waived, schema.Waiver{
				Rule: string(f.Rule), Contract: id, Announced: f.Announced, Due: f.Severity == finding.Breaking,
			})
		}
	}
}

// lastingWaivers returns those of known for the removals that a set still announces.
func lastingWaivers(known, set *schema.Set) (lasting []schema.Waiver) {
	for _, w := range known.Waived {
		for id, c := range set.Contracts {
			if c.Announced.Deprecated && isForCall(w, id) {
				lasting = append(lasting, w)
				break
			}
		}
	}
	return lasting
}
