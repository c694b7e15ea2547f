package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/process"
)

// committed returns a repository with one commit, which has a.txt and b.txt.
func committed(t *testing.T) Repository {
	t.Helper()
	r := Repository{Dir: t.TempDir(), Env: process.System()}
	write(t, r, "a.txt", "old")
	write(t, r, "b.txt", "old")
	write(t, r, ".gitignore", "*.log")
	for _, command := range []string{
		"init -q -b trunk", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm first",
	} {
		if _, err := r.run(t.Context(), "", strings.Fields(command)...); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func write(t *testing.T, r Repository, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(r.Dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestBaseOf(t *testing.T) {
	r := committed(t)
	for _, name := range []string{"a.txt", "new.txt", "ignored.log"} {
		write(t, r, name, "new")
	}
	base, err := r.BaseOf(t.Context(), "trunk")
	if err != nil {
		t.Fatal(err)
	}
	defer base.Remove()
	want := []string{filepath.Join(r.Dir, "a.txt"), filepath.Join(r.Dir, "new.txt")}
	if !slices.Equal(base.Changed, want) {
		t.Errorf("the changed files are %q, want %q", base.Changed, want)
	}
	old, err := os.ReadFile(base.Path(want[0]))
	if err != nil || string(old) != "old" {
		t.Errorf("the base has %q (%v)", old, err)
	}
	_, err = r.BaseOf(t.Context(), "gone")
	if err == nil || !strings.Contains(err.Error(), "has no commit gone") {
		t.Errorf("a missing ref gave %v", err)
	}
}

func TestOnlyTheWantedFilesAreWritten(t *testing.T) {
	r := committed(t)
	remote, err := Fetch(t.Context(), r.Env, r.Dir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Remove()
	if err := remote.Download(t.Context(), []string{"b.txt"}); err != nil {
		t.Fatal(err)
	}
	written, _ := fs.Glob(os.DirFS(remote.Dir), "*.txt")
	if !slices.Equal(written, []string{"b.txt"}) {
		t.Errorf("it wrote %q", written)
	}
}
