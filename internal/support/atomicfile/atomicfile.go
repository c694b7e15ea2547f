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
func Write(name string, data []byte) error {
	const newFileMode = 0o644
	info, err := os.Stat(name)
	switch {
	case err == nil && info.Mode().IsRegular():
		target, err := followLink(name)
		if err != nil {
			return err
		}
		return replace(target, data, info.Mode().Perm())
	case err == nil || isLink(name): // a pipe, a device, or a link to a file that is not there yet
		return os.WriteFile(name, data, newFileMode)
	}
	return replace(name, data, newFileMode)
}

func followLink(name string) (string, error) {
	if isLink(name) {
		return filepath.EvalSymlinks(name)
	}
	return name, nil
}

// replace writes a temporary file beside name, and renames it.
func replace(name string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(dir, temporaryPattern)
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
	syncFolder(dir)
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

// Sweep removes the temporary files that a killed run left in a folder.
// It leaves those of the last minute, which may belong to a run that is still going.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // no folder, nothing to sweep
	for _, entry := range entries {
		isTemporary, _ := filepath.Match(temporaryPattern, entry.Name()) // the pattern is valid
		info, err := entry.Info()
		if isTemporary && err == nil && time.Since(info.ModTime()) > time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // harmless if it stays
		}
	}
}
