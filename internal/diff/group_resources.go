package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema/infer"
)

// mostSplit bounds the work for one group. A difference under more endpoints than this is the whole API's.
const mostSplit = 200

// splitByResource parts the groups that are about unrelated resources, which only happen to have a field at one path.
// The most severe part keeps the id that the path alone gives.
func splitByResource(groups map[cause]*group) {
	for _, g := range slices.Collect(maps.Values(groups)) {
		if !g.isHarmInResponse() || len(g.differences) > mostSplit {
			continue
		}
		parts := g.byResource()
		if len(parts) == 1 || isAPIWide(parts) {
			continue
		}
		slices.SortStableFunc(parts, func(a, b *group) int { return cmp.Compare(b.severity(), a.severity()) })
		for i, part := range parts {
			if i > 0 {
				part.cause = part.narrowedBy(part.lead().Contract.String())
			}
			groups[part.cause] = part
		}
	}
}

// byResource returns a group for each resource, with its differences in their order.
func (g *group) byResource() (parts []*group) {
	// labels has, for each difference, the index of the first one of its resource.
	labels := make([]int, len(g.differences))
	for i, d := range g.differences {
		labels[i] = i
		for j, earlier := range g.differences[:i] {
			if labels[i] != labels[j] && areRelated(d, earlier) {
				relabel(labels[:i+1], max(labels[i], labels[j]), min(labels[i], labels[j]))
			}
		}
	}
	byLabel := map[int]*group{}
	for i, d := range g.differences {
		if labels[i] == i {
			byLabel[i] = &group{cause: g.cause}
			parts = append(parts, byLabel[i])
		}
		part := byLabel[labels[i]]
		part.differences = append(part.differences, d)
	}
	return parts
}

func relabel(labels []int, from, to int) {
	for i := range labels {
		if labels[i] == from {
			labels[i] = to
		}
	}
}

// isAPIWide reports whether so many resources have changed alike that the cause is the API's own convention.
func isAPIWide(parts []*group) bool {
	changed := 0
	for _, part := range parts {
		if part.severity() > finding.Info {
			changed++
		}
	}
	return changed >= leastResources
}

// areRelated takes two differences at one path, and reports whether they may be in one resource or one envelope.
func areRelated(a, b Difference) bool {
	first, _ := objectAround(a)
	second, _ := objectAround(b)
	if first.Node == nil || second.Node == nil || collectionOf(a.Contract) == collectionOf(b.Contract) {
		return true
	}
	areErrors := a.Contract.Failed() && b.Contract.Failed()
	inEnvelopes := areErrors || !infer.IsIdentified(first.Node) && !infer.IsIdentified(second.Node)
	return first.isSameResource(second) || inEnvelopes && sharedWithName.isReached(first.sharedKeys(second))
}
