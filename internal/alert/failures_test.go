package alert

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
)

// runOf makes the report of a run in which each letter fails. Lower case is a resource, upper case is
// a contract that an error left uncompared, * is the whole probe, and a digit is a shard. - is a clean run.
func runOf(letters string, number int) *report.Report {
	r := &report.Report{Probes: []report.Probe{{Name: "p", Contracts: 1}}}
	err := fmt.Errorf("wording-canary %d", number)
	for _, letter := range letters {
		switch {
		case letter == '*':
			r.Probes[0].Contracts = 0
			r.Fail("p", err)
		case letter >= 'a':
			r.Fail("p", finding.About(finding.ResourceSubject, "name-canary."+string(letter), err))
		case letter >= 'A':
			r.Probes[0].Uncompared = append(r.Probes[0].Uncompared, schema.ID{Subject: string(letter)})
			r.Fail("p", err)
		case letter >= '0':
			r.Fail(wholeRun, finding.About(finding.ShardSubject, string(letter), err))
		}
	}
	return r
}

func TestWhichFailuresAreNews(t *testing.T) {
	// Slack hears of a first failure (F), a worse one (W), a recovery (R) or nothing.
	for name, test := range map[string]struct{ runs, want string }{
		"the same, reworded":          {"a a a a", ".F.."},
		"more resources":              {"a a ab ab ab", ".F.W."},
		"the whole probe":             {"a a * * *", ".F.W."},
		"a chain that stops earlier":  {"B B AB AB AB", ".F.W."},
		"a chain that does not start": {"B B * *", ".F.W"},
		"another fault of the run":    {"1 1 12 12 12", ".F.W."},
		"fewer resources":             {"ab ab a a a a", ".F...."},
		"less than everything":        {"* * a a a a a", ".F....."},
		"worse after less":            {"* * a a ab ab", ".F...W"},
		"a blip":                      {"a a ab a * a ac a", ".F......"},
		"a second one that flaps":     {"a a ab ab a ab ab a a ab ab", ".F.W......."},
		"a second one that is back":   {"a a ab ab a a a ab ab", ".F.W....W"},
		"after a recovery":            {"ab ab - a a ab ab", ".FR.F.W"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "memory.json")
			got := ""
			for i, letters := range strings.Fields(test.runs) {
				m, loadErr := loadMemory(file)
				m.reviewFailures(runOf(letters, i), 2)
				got += newsIn(m.Outbox)
				m.Outbox = newOutbox()
				if err := errors.Join(loadErr, m.save(file)); err != nil {
					t.Fatal(err)
				}
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
			if stored, _ := os.ReadFile(file); strings.Contains(string(stored), "canary") {
				t.Errorf("the memory holds a name or a message: %s", stored)
			}
		})
	}
}

func newsIn(o outbox) string {
	switch {
	case len(o.Worse) > 0:
		return "W"
	case len(o.Failing) > 0:
		return "F"
	case len(o.Recovered) > 0:
		return "R"
	}
	return "."
}

func TestAnOlderMemoryLearnsWhatFails(t *testing.T) {
	m := newMemory()
	m.Failures["p"] = failure{streak: streak{Runs: 5, Alerted: true}}
	got := ""
	for i, letters := range []string{"a", "a", "ab"} {
		m.reviewFailures(runOf(letters, i), 1)
		got += newsIn(m.Outbox)
	}
	if got != "..W" {
		t.Errorf("got %s", got)
	}
}
