package alert

import (
	"context"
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
		err = fmt.Errorf("the alert memory %s could not be locked (%w), "+
			"so overlapping runs may repeat or lose an alert; "+
			"look for a run that is stuck, or move it with --memory", name, err)
	}
	return func() { _ = lock.Close() }, err // at worst, the lock ends with the process
}

// makeFolder also keeps git out of the folder, unless the user chose it.
func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if filepath.Base(dir) != ownFolder {
		return nil
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
}
