// Package atomicfile writes files so that a reader, or a crash, finds either
// the old content or the new.
package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Write replaces the file called name, making its folder if need be.
func Write(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	_, err := os.Stat(name)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(name, bytes.NewReader(data)); err != nil || !isNew {
		return err
	}
	// The library keeps an old file's mode, but makes a new one private.
	return os.Chmod(name, 0o644)
}
