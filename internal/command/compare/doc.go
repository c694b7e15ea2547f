// Package compare is `drift diff`: it compares two things that the user names, with no snapshot.
//
// It takes two files, folders, URLs, snapshots, providers or checkouts, and gives a report. It assumes
// no configuration, but uses the overrides and ignores of one that is there.
package compare
