// Package gate is `drift gate`: it reports what a change adds to a git branch.
//
// It takes the working tree and the name of its base, and gives a report of what differs:
//
//	recordings  changes in the files of a probe, such as cassettes that were recorded again
//	code        new unguarded uses, and breaks in the provider's schema
//	crashes     those that only the change has, in the tests that it touches and on a saved recording
//	ignores     each ignore that the change adds, with what it silences
//
// It assumes that it runs on a pull request, perhaps a fork's. So it calls no API and needs no
// credentials, and it looks only at what the change touches.
package gate
