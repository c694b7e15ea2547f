package pairing

import "github.com/drift/drift/internal/schema"

// mostClusters is how many clusters a file is held against, which keeps a folder of unlike files linear.
const mostClusters = 256

// cluster is plain files that look like samples of one response. Nothing
// in such a file says where it came from, so its shape has to.
type cluster struct {
	merged    *schema.Contract
	signature schema.Signature
	isPaired  bool
}

// Files pairs each new plain file with the old one of its name, or else with all the old files that look like it.
func Files(before, after []*schema.Contract) []Pair {
	byName := map[schema.ID]*schema.Contract{}
	for _, old := range before {
		byName[old.ID] = old
	}
	var pairs []Pair
	var newNames []*schema.Contract
	paired := map[*schema.Contract]bool{}
	for _, current := range after {
		if old := byName[current.ID]; old != nil {
			pairs = append(pairs, Pair{Old: old, New: current})
			paired[old] = true
		} else {
			newNames = append(newNames, current)
		}
	}
	if len(newNames) == 0 && len(paired) == len(before) {
		return pairs
	}
	return append(pairs, byShape(clustersOf(before, paired), newNames)...)
}

func byShape(clusters []*cluster, files []*schema.Contract) (pairs []Pair) {
	for _, current := range files {
		pair := Pair{New: current}
		if nearest := closest(clusters, schema.SignatureOf(current.Root)); nearest != nil {
			pair.Old = nearest.merged
			nearest.isPaired = true
		}
		pairs = append(pairs, pair)
	}
	for _, c := range clusters {
		if !c.isPaired {
			pairs = append(pairs, Pair{Old: c.merged})
		}
	}
	return pairs
}

func clustersOf(files []*schema.Contract, paired map[*schema.Contract]bool) (clusters []*cluster) {
	for _, file := range files {
		signature := schema.SignatureOf(file.Root)
		nearest := closest(clusters, signature)
		if nearest == nil {
			nearest = &cluster{merged: file.Clone(), signature: signature}
			clusters = append(clusters, nearest)
		} else {
			mergeCopy(nearest.merged, file)
			nearest.merged.Joined = append(nearest.merged.Joined, file.ID)
		}
		nearest.isPaired = nearest.isPaired || paired[file]
	}
	return clusters
}

// closest returns the cluster that shares most paths with a signature, of those that are alike. It may be nil.
func closest(clusters []*cluster, signature schema.Signature) *cluster {
	var best *cluster
	mostShared := 0
	for _, c := range clusters[:min(len(clusters), mostClusters)] {
		if shared := signature.Shared(c.signature); shared > mostShared && signature.Alike(c.signature) {
			best = c
			mostShared = shared
		}
	}
	return best
}
