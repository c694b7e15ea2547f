package observe

import (
	"path/filepath"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/snapshot"
)

// readSplitSnapshots reads as a whole each snapshot that some of the files are parts of, so
// that a missing or stale part is an error. It returns the other files.
func (seen *Observation) readSplitSnapshots(files []probe.File) (others []probe.File) {
	// A whole that is itself among the files is read once, like any other.
	taken := map[string]bool{}
	for _, f := range files {
		taken[absolute(f.Name)] = true
	}
	for _, f := range files {
		path, isPiece := snapshot.WholeOf(f.Name)
		if !isPiece {
			others = append(others, f)
			continue
		}
		if taken[absolute(path)] {
			continue
		}
		taken[absolute(path)] = true
		set, err := snapshot.LoadPath(path)
		if err == nil {
			err = seen.add(set)
		}
		if err != nil {
			seen.Errors = append(seen.Errors, finding.About(finding.FileSubject, path, err))
		}
	}
	return others
}

func absolute(name string) string {
	if path, err := filepath.Abs(name); err == nil {
		return path
	}
	return name
}
