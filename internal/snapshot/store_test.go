package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
)

// setOf takes each contract as "route:type".
func setOf(t *testing.T, contracts ...string) *schema.Set {
	t.Helper()
	var members []string
	for _, contract := range contracts {
		route, kind, _ := strings.Cut(contract, ":")
		members = append(members, fmt.Sprintf(`"GET /%s 200": {"$": {"type": %q}}`, route, kind))
	}
	const text = `{"drift": "snapshot", "format": 2, "probe": "p", "kind": "responses", "contracts": {%s}}`
	set, err := Decode(fmt.Appendf(nil, text, strings.Join(members, ",")))
	check(t, err)
	return set
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, s Store, set *schema.Set) (changed bool) {
	t.Helper()
	changed, err := s.Save("p", set)
	check(t, err)
	return changed
}

func expect(t *testing.T, s Store, want *schema.Set) {
	t.Helper()
	got, err := s.Load("p")
	check(t, err)
	if !bytes.Equal(Encode(got), Encode(want)) {
		t.Fatalf("loaded %s, want %s", Encode(got), Encode(want))
	}
}

func edit(t *testing.T, name, old, replacement string) {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	check(t, os.WriteFile(name, bytes.ReplaceAll(data, []byte(old), []byte(replacement)), 0o644))
}

func expectPiecesToLeadToTheWhole(t *testing.T, s Store) {
	t.Helper()
	for _, piece := range jsonFiles(s.folder("p")) {
		if path, _ := WholeOf(piece); path != s.Path("p") {
			t.Fatalf("%s leads to %s", piece, path)
		}
	}
}

// short is a length at which each contract of these tests is a part.
const short = 4

func TestASaveThatStopsAtAnyStepLeavesTheOldSnapshotOrTheNew(t *testing.T) {
	old := setOf(t, "disks:string", "keys:string", "vms:string")
	later := setOf(t, "disks:integer", "nets:string", "vms:integer")
	for name, lines := range map[string]struct{ before, after int }{
		"folder to folder": {short, short},
		"file to folder":   {0, short},
		"folder to file":   {short, 0},
	} {
		t.Run(name, func(t *testing.T) {
			for done, total := 1, 1; done <= total; done++ {
				s := Store{Dir: t.TempDir(), MostLines: lines.before}
				save(t, s, old)
				s.MostLines = lines.after
				steps := s.plan(later)
				total = len(steps)
				expect(t, s, old)
				for _, step := range steps[:done] {
					check(t, step.take())
				}
				expect(t, s, later)
				expectPiecesToLeadToTheWhole(t, s)
				save(t, s, old)
				expect(t, s, old)
				if save(t, s, old) {
					t.Fatalf("after %d steps, the next save did not finish", done)
				}
			}
		})
	}
}

func TestAFolderThatIsNotWhatWasSavedIsAnError(t *testing.T) {
	set := setOf(t, "disks:string", "keys:string", "vms:string")
	for want, damage := range map[string]func(dir string){
		"keys.json: this part of the snapshot is missing": func(dir string) {
			check(t, os.Remove(filepath.Join(dir, "keys.json")))
		},
		"the list of the snapshot's parts is missing": func(dir string) {
			check(t, os.Remove(filepath.Join(dir, listName)))
		},
		"nets.json: this part is not in _parts.json": func(dir string) {
			check(t, os.WriteFile(filepath.Join(dir, "nets.json"), Encode(setOf(t, "nets:string")), 0o644))
		},
		"vms.json: this part does not match": func(dir string) {
			edit(t, filepath.Join(dir, "vms.json"), "string", "integer")
		},
		"as after a bad merge": func(dir string) {
			edit(t, filepath.Join(dir, listName), "{\n  \"drift\"", "<<<<<<<")
		},
		"cannot be the name of a part": func(dir string) {
			edit(t, filepath.Join(dir, listName), "vms.json", "../vms.json")
		},
		"are both snapshots of p": func(dir string) {
			check(t, os.WriteFile(dir+extension, Encode(set), 0o644))
		},
	} {
		s := Store{Dir: t.TempDir(), MostLines: short}
		save(t, s, set)
		damage(s.folder("p"))
		_, byProbe := s.Load("p")
		_, byPath := LoadPath(s.folder("p"))
		for _, err := range []error{byProbe, byPath} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		save(t, s, set)
		expect(t, s, set)
	}
}

func TestLineEndsAndAByteOrderMarkChangeNoPart(t *testing.T) {
	set := setOf(t, "disks:string", "vms:string")
	s := Store{Dir: t.TempDir(), MostLines: short}
	save(t, s, set)
	for _, name := range jsonFiles(s.folder("p")) {
		edit(t, name, "\n", "\r\n")
	}
	if save(t, s, set) {
		t.Error("CRLF counted as a change")
	}
	for _, name := range jsonFiles(s.folder("p")) {
		edit(t, name, "{\r\n  \"drift\"", "\uFEFF{\r\n\r\n\t\"drift\"")
	}
	expect(t, s, set)
}

func TestGitMergesChangesToNeighbouringParts(t *testing.T) {
	s := Store{Dir: t.TempDir(), MostLines: short}
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir = s.Dir
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.test"}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
	}
	commit := func(contracts ...string) {
		save(t, s, setOf(t, contracts...))
		git("add", ".")
		git("commit", "-m", "record")
	}
	git("init", "-b", "ours")
	commit("disks:string", "vms:string")
	git("branch", "theirs")
	commit("disks:integer", "vms:string")
	git("checkout", "theirs")
	commit("disks:string", "vms:integer")
	git("merge", "--no-edit", "ours")
	expect(t, s, setOf(t, "disks:integer", "vms:integer"))
}

func TestTheLockIsTakenInTurnAndLeavesNoFile(t *testing.T) {
	s := Store{Dir: filepath.Join(t.TempDir(), "snapshots")}
	unlock, err := s.Lock(t.Context())
	check(t, err)
	impatient, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	if _, err := s.Lock(impatient); err == nil {
		t.Error("two held the lock")
	}
	if entries, _ := os.ReadDir(s.Dir); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
	unlock()
	unlock, err = s.Lock(t.Context())
	check(t, err)
	unlock()
}
