// Package accept rewrites a baseline so that changes are no longer reported against it.
//
// It takes the finished set that a snapshot holds and the one that was just observed, and gives the set to save. [All]
// takes in every change, for `drift record`. A [Review] takes in chosen findings and leaves the others, for
// `drift accept`. The package does no I/O.
//
// Taking in one finding is the harder job, since findings overlap: a wider type can hide a null, and a named type is
// shared by many operations. So a review edits a draft (amend_*.go), compares again as the next check would, and gives
// the draft back only if the chosen findings are gone and all others remain (verify.go).
package accept
