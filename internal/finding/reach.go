package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
)

// An alert or an accepted crash remembers how far the failure had spread, so
// that it is news again when it reaches another resource or line.

// Mark is a digest of something that a fault reaches. It stands in for a name, which may hold a user's data.
type Mark string

// MarkOf returns the mark of a thing that some words identify.
func MarkOf(words ...string) Mark {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return Mark(hex.EncodeToString(sum[:8]))
}

// Place has the marks of one place that a failure reaches, any of which identifies it.
type Place []Mark

// Reach is the sorted marks of the places that a failure is known to reach.
type Reach []Mark

// With returns the reach with some more places.
func (r Reach) With(places ...Place) Reach {
	marks := slices.Concat(Place(r), slices.Concat(places...))
	slices.Sort(marks)
	return Reach(slices.Compact(marks))
}

// Union returns the places of both.
func (r Reach) Union(other Reach) Reach { return r.With(Place(other)) }

// Covers reports whether all the places are known.
func (r Reach) Covers(places ...Place) bool {
	known := func(mark Mark) bool {
		_, found := slices.BinarySearch(r, mark)
		return found
	}
	isNew := func(place Place) bool { return !slices.ContainsFunc(place, known) }
	return !slices.ContainsFunc(places, isNew)
}

// Place identifies a line by its number and, if that is known, by its code too, so that a line which only moves stays
// the same. The words narrow it, as to one resource.
func (s Site) Place(words ...string) Place {
	place := Place{MarkOf(slices.Concat(words, []string{s.File, strconv.Itoa(s.Line)})...)}
	if s.Code != "" {
		place = append(place, MarkOf(slices.Concat(words, []string{s.Function, s.Code})...))
	}
	return place
}

// Places lists the resources and the provider's lines on which a run has shown harm.
func (v Verdict) Places() (places []Place) {
	if !v.Proven || !v.Impact.Harms() {
		return nil
	}
	for _, address := range v.Addresses {
		places = append(places, Place{MarkOf(address)})
	}
	for _, site := range v.Sites {
		if !site.Predicted && !site.InSDK {
			places = append(places, site.Place())
		}
	}
	return places
}
