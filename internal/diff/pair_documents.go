package diff

import (
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// cluster is plain JSON files that look like samples of one response. Nothing
// in such a file says where it came from, so shape has to.
type cluster struct {
	merged    *schema.Contract
	signature schema.Signature
	paired    bool
}

// pairDocuments judges each new file against the old file of its name. One that has
// no namesake is judged against all the old files that look like it.
func pairDocuments(before, after []*schema.Contract) (pairs []pair) {
	byName := map[schema.ID]*schema.Contract{}
	for _, old := range before {
		byName[old.ID] = old
	}
	var nameless []*schema.Contract
	paired := map[*schema.Contract]bool{}
	for _, current := range after {
		if old := byName[current.ID]; old != nil {
			pairs = append(pairs, pair{old: old, new: current})
			paired[old] = true
		} else {
			nameless = append(nameless, current)
		}
	}
	if len(nameless) == 0 && len(paired) == len(before) {
		return pairs
	}
	clusters := clustersOf(before, paired)
	for _, current := range nameless {
		p := pair{new: current}
		if home := closest(clusters, schema.SignatureOf(current.Root)); home != nil {
			p.old = home.merged
			home.paired = true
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

func clustersOf(files []*schema.Contract, paired map[*schema.Contract]bool) (clusters []*cluster) {
	for _, old := range files {
		signature := schema.SignatureOf(old.Root)
		home := closest(clusters, signature)
		if home == nil {
			home = &cluster{merged: old.Clone(), signature: signature}
			clusters = append(clusters, home)
		} else {
			sibling := old.Clone()
			infer.Align(home.merged, sibling)
			home.merged.Merge(sibling)
			home.merged.Joined = append(home.merged.Joined, old.ID)
		}
		home.paired = home.paired || paired[old]
	}
	return clusters
}

// closest returns the cluster that shares most paths with signature, of those that are alike.
func closest(clusters []*cluster, signature schema.Signature) *cluster {
	const mostCompared = 256 // which keeps a folder of unlike files linear
	var best *cluster
	bestShared := 0
	for _, c := range clusters[:min(len(clusters), mostCompared)] {
		if shared := signature.Shared(c.signature); shared > bestShared && signature.Alike(c.signature) {
			best = c
			bestShared = shared
		}
	}
	return best
}
