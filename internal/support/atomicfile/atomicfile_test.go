//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteKeepsLinksAndModes(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("private", nil, 0o600), os.Symlink("private", "link"), os.Symlink("absent", "dangling"))
	for name, target := range map[string]string{"link": "private", "dangling": "absent", "new/file": "new/file"} {
		check(t, Write(name, []byte(name)))
		got, err := os.ReadFile(target)
		if err != nil || string(got) != name {
			t.Errorf("%s holds %q (%v)", target, got, err)
		}
	}
	info, err := os.Stat("private")
	if err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the private file is now %v (%v)", info, err)
	}
}

func TestSweepTakesOnlyItsOwnOldFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	ages := map[string]time.Duration{".drift-old.tmp": time.Hour, ".drift-new.tmp": 0, "own.tmp": time.Hour}
	for name, age := range ages {
		check(t, os.WriteFile(name, nil, 0o600), os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
	}
	Sweep(".")
	left, _ := filepath.Glob("*")
	if !slices.Equal(left, []string{".drift-new.tmp", "own.tmp"}) {
		t.Errorf("it left %q", left)
	}
}
