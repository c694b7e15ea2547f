// Package atomicfile writes files so that a reader, or a crash, finds either
// the old content or the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"
)

// temporaryPattern is drift's own, so that nobody else's file is taken for a leftover.
const temporaryPattern = ".drift-*.tmp"

// Write replaces the file called name, making its folder if need be. It writes
// through a link, and straight into a pipe or device, which cannot be replaced.
func Write(name string, data []byte) (err error) {
	mode := fs.FileMode(0o644)
	switch info, err := os.Stat(name); {
	case err == nil && info.Mode().IsRegular():
		mode = info.Mode().Perm()
		if isLink(name) {
			name, err = filepath.EvalSymlinks(name)
			if err != nil {
				return err
			}
		}
	case err == nil || isLink(name):
		return os.WriteFile(name, data, mode)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(name), temporaryPattern)
	if err != nil {
		return err
	}
	_, err = temporary.Write(data)
	err = errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close())
	if err == nil {
		err = atomic.ReplaceFile(temporary.Name(), name)
	}
	if err != nil {
		_ = os.Remove(temporary.Name()) // Sweep takes it if it stays
		return err
	}
	syncFolder(filepath.Dir(name))
	return nil
}

// Remove deletes a file. As with Write, a power cut cannot undo that and yet keep a later change.
func Remove(name string) error {
	if err := os.Remove(name); err != nil {
		return err
	}
	syncFolder(filepath.Dir(name))
	return nil
}

// syncFolder puts a folder's entries on disk, where the system can.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// Sweep removes the temporary files that a killed run left in a folder. A young one may belong to a run that is still going.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // no folder, nothing to sweep
	for _, entry := range entries {
		isTemporary, _ := filepath.Match(temporaryPattern, entry.Name()) // the pattern is valid
		if info, err := entry.Info(); isTemporary && err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // harmless if it stays
		}
	}
}
