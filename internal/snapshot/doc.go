// Package snapshot reads and writes the baselines under snapshots/.
//
// [Store.Save] takes a finished set, and writes sorted JSON with one field on each line, so that equal sets give equal
// bytes and a change is easy to review. [Store.Load] gives the set back, without the counts and observations that
// only fresh samples have. A long snapshot is saved as a folder of parts and their list.
//
// Files of every earlier format open, and are migrated as they are loaded (migrate.go). No other package knows of
// formats. The package assumes that a writer which may not be alone holds [Store.Lock]. Readers need no lock.
//
// docs/snapshots.md describes the files.
package snapshot
