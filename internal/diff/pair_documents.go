package diff

import (
	"github.com/drift/drift/internal/schema"
)

// cluster is plain JSON files that look like samples of one response. Nothing
// in such a file says where it came from, so shape has to.
type cluster struct {
	merged    *schema.Contract
	signature schema.Signature
	paired    bool
}

// pairDocuments judges each new file against the old file of its name,
// together with all the old files that look like that one.
func pairDocuments(before, after []*schema.Contract) []pair {
	var clusters []*cluster
	byName := map[schema.ID]*cluster{}
	for _, old := range before {
		signature := schema.SignatureOf(old.Root)
		home := closest(clusters, signature)
		if home == nil {
			home = &cluster{merged: old.Clone(), signature: signature}
			clusters = append(clusters, home)
		} else {
			sibling := old.Clone()
			schema.Align(home.merged, sibling)
			home.merged.Merge(sibling)
		}
		byName[old.ID] = home
	}

	var pairs []pair
	for _, current := range after {
		home := byName[current.ID]
		if home == nil {
			home = closest(clusters, schema.SignatureOf(current.Root))
		}
		p := pair{new: current}
		if home != nil {
			p.old, home.paired = home.merged, true
		}
		pairs = append(pairs, p)
	}
	for _, c := range clusters {
		if !c.paired {
			pairs = append(pairs, pair{old: c.merged})
		}
	}
	return pairs
}

// closest returns the cluster that shares most paths with signature, of those that are alike.
func closest(clusters []*cluster, signature schema.Signature) *cluster {
	var best *cluster
	bestShared := 0
	for _, c := range clusters {
		if shared := signature.Shared(c.signature); shared > bestShared && signature.Alike(c.signature) {
			best, bestShared = c, shared
		}
	}
	return best
}
