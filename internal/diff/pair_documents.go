package diff

import (
	"github.com/drift/drift/internal/schema"
)

// cluster is plain JSON files that look like samples of one response. Nothing
// in such a file says where it came from, so shape has to.
type cluster struct {
	merged    *schema.Contract
	signature map[string]bool
	paired    bool
}

// pairDocuments judges each new file against the old file of its name,
// together with all the old files that look like that one.
func pairDocuments(before, after []*schema.Contract) []pair {
	var clusters []*cluster
	byName := map[schema.ID]*cluster{}
	for _, old := range before {
		signature := signatureOf(old.Root)
		home := closest(clusters, signature)
		if home == nil {
			home = &cluster{merged: old.Clone(), signature: signature}
			clusters = append(clusters, home)
		} else {
			sibling := old.Clone()
			schema.AlignMaps(home.merged.Root, sibling.Root)
			home.merged.Merge(sibling)
		}
		byName[old.ID] = home
	}

	var pairs []pair
	for _, current := range after {
		home := byName[current.ID]
		if home == nil {
			home = closest(clusters, signatureOf(current.Root))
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

func signatureOf(root *schema.Node) map[string]bool {
	const depth = 3
	signature := map[string]bool{}
	root.Walk(func(path schema.Path, _ *schema.Node) {
		if len(path) > 0 && len(path) <= depth && path[len(path)-1].Kind == schema.FieldStep {
			signature[path.String()] = true
		}
	})
	return signature
}

// closest returns the cluster that shares most paths with signature, if that
// is at least two thirds of them.
func closest(clusters []*cluster, signature map[string]bool) *cluster {
	var best *cluster
	bestShared := 0
	for _, c := range clusters {
		shared := 0
		for path := range signature {
			if c.signature[path] {
				shared++
			}
		}
		if shared > bestShared && shared*3 >= max(len(signature), len(c.signature))*2 {
			best, bestShared = c, shared
		}
	}
	return best
}
