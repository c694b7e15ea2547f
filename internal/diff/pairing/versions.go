package pairing

import (
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic/route"
)

// joinMinorVersions joins the calls that differ in a minor version, as when a URL carries the client's release.
func joinMinorVersions(olds, news []*candidate) {
	byKey := map[schema.Call][]*candidate{}
	for _, old := range olds {
		byKey[old.key] = append(byKey[old.key], old)
	}
	for _, current := range news {
		for _, old := range byKey[current.key] {
			if hasMoved(old, current) {
				join(old, current)
			}
		}
	}
}

// hasMoved reports whether one call took the place of the other, at least in one test.
// Two versions that are in use side by side are two endpoints.
func hasMoved(old, current *candidate) bool {
	if old.twin == nil && current.twin == nil {
		return true
	}
	before := old.tests()
	useBoth := old.twin.tests().Union(current.twin.tests())
	return slices.ContainsFunc(current.tests(), func(test schema.TestID) bool {
		return before.Has(test) && !useBoth.Has(test)
	})
}

// tests lists those that made the call. c may be nil.
func (c *candidate) tests() (tests schema.Tests) {
	if c == nil {
		return nil
	}
	for _, contract := range c.ByStatus {
		tests = tests.Union(contract.Tests())
	}
	return tests
}

// joinMajorVersions joins a call that has gone with the one that came in its place under another major version.
// If they answer differently, the API was redesigned, and the two have nothing to say about each other.
func joinMajorVersions(olds, news []*candidate) {
	unversioned := func(c *candidate) schema.Call {
		call := c.key
		call.Route = route.Unversioned(call.Route)
		return call
	}
	gone := map[schema.Call]*candidate{}
	for _, old := range olds {
		if !old.isPaired {
			gone[unversioned(old)] = old
		}
	}
	for _, current := range news {
		old := gone[unversioned(current)]
		if old != nil && !old.isPaired && !current.isPaired && answerAlike(old.Call, current.Call) {
			join(old, current)
			old.isOtherVersion = true
		}
	}
}

func answerAlike(old, current *Call) bool {
	was := schema.SignatureOf(old.body())
	is := schema.SignatureOf(current.body())
	return was.Alike(is) || len(was) == 0 && len(is) == 0
}
