package alert

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// markers is a folder with a file for each run under way, which that run keeps locked. A file that is not locked
// was left by a run that died. Only a holder of the memory's lock may add to the folder or list it.
type markers string

func markersOf(memory string) markers { return markers(memory + ".runs") }

const markerSuffix = ".running"

// add returns nil if no marker can be made, which must not keep a run from checking.
func (dir markers) add() *flock.Flock {
	if err := os.MkdirAll(string(dir), 0o755); err != nil {
		return nil
	}
	marker := flock.New(filepath.Join(string(dir), rand.Text()+markerSuffix), flock.SetPermissions(0o644))
	if locked, _ := marker.TryLock(); !locked {
		removeMarker(marker)
		return nil
	}
	return marker
}

// abandoned returns the markers of the runs that died.
func (dir markers) abandoned() []*flock.Flock {
	var dead []*flock.Flock
	entries, _ := os.ReadDir(string(dir)) // none before the first run
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != markerSuffix {
			continue
		}
		marker := flock.New(filepath.Join(string(dir), entry.Name()))
		if locked, _ := marker.TryLock(); locked {
			dead = append(dead, marker)
		}
	}
	return dead
}

// removeMarker closes first, as Windows requires. A marker that stays costs one failed run.
func removeMarker(marker *flock.Flock) {
	if marker != nil {
		_ = marker.Close()
		_ = os.Remove(marker.Path())
	}
}
