package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// tape is one test's cassette.
type tape []call

// recordings writes a folder of cassettes, by the names of their tests.
func (w *workspace) recordings(dir string, tests map[string]tape) {
	w.Helper()
	w.check(os.RemoveAll(w.path(dir)))
	for name, calls := range tests {
		w.write(filepath.Join(dir, name+".yaml"), cassette(calls...))
	}
}

func vm(id int, rest string) call {
	return get(fmt.Sprint("/vms/", id), fmt.Sprintf(`{"id":%d,%s}`, id, rest))
}

func TestOneCauseIsOneFindingWithItsEvidence(t *testing.T) {
	w := newWorkspace(t)
	calls := func(own string) tape {
		return tape{
			get("/ping", "{}"), vm(1, own), get("/vms?zone=value-canary", `{"vms":[{"id":1,`+own+`}]}`),
			get("/disks/7", `{"id":7,"vm":{"id":1,`+own+`}}`),
		}
	}
	w.recordings("old", map[string]tape{"a": calls(`"ip":"value-canary","a":1,"b":1,"c":1`), "b": {vm(2, `"ip":"b","a":1,"b":1,"c":1`)}})
	w.recordings("new", map[string]tape{"a": calls(`"ip":null`)})
	r := w.drift(1, "diff", "old", "new", "-f", "json").hides("value-canary").report()
	equal(t, r.harmful(), []string{"field-removed $.a", "became-null $.ip"})
	contains(t, r.Findings[0].Message, "together with b, c")
	null := r.Findings[1]
	equal(t, len(null.Contracts), 3)
	equal(t, []string{null.Also[0].Path, null.Also[1].Path}, []string{"$.vm.ip", "$.vms[*].ip"})
	equal(t, null.Evidence.Before, witness{filepath.Join("old", "a.yaml"), "GET /vms/{id}", 2, 2, 2})
	equal(t, null.Evidence.After, witness{filepath.Join("new", "a.yaml"), "GET /vms/{id}", 2, 1, 1})
	w.drift(1, "diff", "old", "new").says("after:  new/a.yaml interaction 2, GET /vms/{id} (1 test, 1 object)")
}
