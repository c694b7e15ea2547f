package trial

import (
	"net/http"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// making returns the exchange in which a create made its object, or nil. That is the first write which names the
// object, since a provider may also sign in or search with one. If none does, it is the last.
func making(entry *recording.Entry) *traffic.Exchange {
	if entry.Call.Operation != provider.Create {
		return nil
	}
	var last *traffic.Exchange
	names := entry.Call.Names()
	for _, e := range entry.Exchanges {
		if e.OnlyReads() || !schema.Status(e.Status).Succeeded() {
			continue
		}
		if e.Mentions(names) {
			return e
		}
		last = e
	}
	return last
}

// withOrphan completes the verdict of a call that has failed after some exchanges. If it was a create that has made
// its object, has not deleted it again, and returns no state, then the engine will never know of that object.
func withOrphan(
	verdict finding.Verdict, entry *recording.Entry, outcome provider.Outcome, served []*traffic.Exchange,
) finding.Verdict {
	made := slices.Index(served, making(entry))
	isDelete := func(e *traffic.Exchange) bool { return e.Method == http.MethodDelete }
	isStateless := outcome.State == nil && outcome.Status != provider.TimedOut
	if made < 0 || !isStateless || slices.ContainsFunc(served[made:], isDelete) {
		return verdict
	}
	verdict.Orphans = true
	for i := range verdict.Sites {
		verdict.Sites[i].Orphans = true
	}
	if verdict.Impact != finding.Panic {
		verdict.Impact = finding.Orphan
	}
	return verdict
}
