package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockPatience = 10 * time.Minute
	lockPoll     = 5 * time.Millisecond
)

// Lock waits for the other runs that change snapshots in this folder, so that a caller can load,
// change and save one without losing their work. The system releases the lock of a process that dies.
func (s Store) Lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return nil, fmt.Errorf("%s could not be written: %w", s.Dir, err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	// The folder itself is locked, which leaves no file to commit. Windows and NFS lock only files.
	lock := flock.New(s.Dir, flock.SetFlag(os.O_RDONLY))
	_, err = lock.TryLockContext(ctx, lockPoll)
	if err != nil && ctx.Err() == nil {
		lock = flock.New(s.lockFile())
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, fmt.Errorf("%s could not be locked (%w), so nothing was written; look for a `drift record` "+
			"or `drift accept` that is stuck", s.Dir, err)
	}
	return func() { _ = lock.Close() }, nil // at worst, the lock ends with the process
}

// lockFile lies outside the repository, and is the same however the folder is reached.
func (s Store) lockFile() string {
	dir, _ := filepath.Abs(s.Dir) // the folder exists
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(os.TempDir(), fmt.Sprintf("drift-snapshots-%x.lock", sum[:8]))
}
