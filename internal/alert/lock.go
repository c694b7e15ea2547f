package alert

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// ownFolder is where the memory lives by default, out of git's sight.
	ownFolder = ".drift"
	// lockPatience outlasts any delivery, so only a run that is stuck exceeds it.
	lockPatience = longestRateLimit + deliveryTries*deliveryTimeout + time.Minute
	lockPoll     = 20 * time.Millisecond
)

// lockMemory waits for the other runs that share a memory. The system releases
// the lock of a process that dies. unlock can be called also after an error.
func lockMemory(ctx context.Context, name string) (unlock func(), err error) {
	lock := flock.New(name+".lock", flock.SetPermissions(0o644))
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	err = makeFolder(filepath.Dir(name))
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		err = fmt.Errorf("the alert memory %s could not be locked (%w), so overlapping runs may repeat or lose an alert; look for a run that is stuck, or move it with --memory", name, err)
	}
	return func() { _ = lock.Close() }, err // at worst, the lock ends with the process
}

func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil || filepath.Base(dir) != ownFolder {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
}

// marks is a folder with a file for each run under way, which that run keeps
// locked. One that is not locked was left by a run that died. The memory's lock guards it.
type marks string

func marksOf(memory string) marks { return marks(memory + ".runs") }

const markSuffix = ".running"

// add returns nil if no mark can be made, which must not keep a run from checking.
func (dir marks) add() *flock.Flock {
	if err := os.MkdirAll(string(dir), 0o755); err != nil {
		return nil
	}
	mark := flock.New(filepath.Join(string(dir), rand.Text()+markSuffix), flock.SetPermissions(0o644))
	if locked, _ := mark.TryLock(); !locked {
		removeMark(mark)
		return nil
	}
	return mark
}

// abandoned returns the marks of the runs that died.
func (dir marks) abandoned() []*flock.Flock {
	var dead []*flock.Flock
	entries, _ := os.ReadDir(string(dir)) // none before the first run
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != markSuffix {
			continue
		}
		mark := flock.New(filepath.Join(string(dir), entry.Name()))
		if locked, _ := mark.TryLock(); locked {
			dead = append(dead, mark)
		}
	}
	return dead
}

// removeMark closes first, as Windows requires. A mark that stays costs one failed run.
func removeMark(mark *flock.Flock) {
	if mark != nil {
		_ = mark.Close()
		_ = os.Remove(mark.Path())
	}
}
