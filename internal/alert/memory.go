package alert

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/atomicfile"
	"github.com/drift/drift/internal/support/stream"
)

const (
	// Format 2 only adds to format 1, so one type reads both.
	memoryFormat  = 2
	maxMemorySize = 256 * stream.MiB
	// wholeRun stands for a probe's name in a failure that is no one probe's.
	wholeRun = ""
)

// memory is what Slack has been told, or is about to be. It holds no error's text and nothing that a provider said,
// since those may quote a response. Resources and files are in it only as digests, of the type finding.Mark.
type memory struct {
	Format int `json:"format"`
	// Findings are by id, and Failures by probe.
	Findings map[string]toldFinding `json:"findings"`
	Failures map[string]failure     `json:"failures"`
	// Uncalled has, for each probe with an open finding, the contracts that no run has shown since then.
	// A finding that later shows in one of them has not spread: it may have been there all along.
	Uncalled map[string][]schema.ID `json:"uncalled,omitempty"`
	// Unchecked has, by probe, the runs in a row that have not shown a contract.
	Unchecked map[string]map[schema.ID]int `json:"unchecked,omitempty"`
	Outbox    outbox                       `json:"outbox,omitzero"`
}

// toldFinding is what is remembered of a finding that was alerted. It is open until its damper is over.
type toldFinding struct {
	Probe string `json:"probe"`
	// Rule is empty in an entry of format 1.
	Rule     finding.RuleID   `json:"rule,omitzero"`
	Severity finding.Severity `json:"severity"`
	// Contracts and Parts are all those that it has shown in while it was open.
	Contracts []schema.ID    `json:"contracts"`
	Path      schema.Path    `json:"path"`
	Parts     []finding.Part `json:"parts,omitempty"`
	Headline  string         `json:"headline"`
	// Snapshot is a digest of the snapshot that it last differed from.
	Snapshot string `json:"snapshot,omitzero"`
	Damper   damper `json:"damper,omitzero"`
	Crash    crash  `json:"crash,omitzero"`
	// Reach has the resources and lines on which it has made reads fail, or changed the plan.
	Reach finding.Reach `json:"reach,omitempty"`
}

func newMemory() *memory {
	return &memory{
		Format:    memoryFormat,
		Findings:  map[string]toldFinding{},
		Failures:  map[string]failure{},
		Uncalled:  map[string][]schema.ID{},
		Unchecked: map[string]map[schema.ID]int{},
		Outbox:    newOutbox(),
	}
}

// loadMemory returns an empty memory along with any error, so that a damaged
// file cannot hold an alert back.
func loadMemory(name string) (*memory, error) {
	m := newMemory()
	data, err := stream.ReadFile(name, maxMemorySize)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	var stored memory
	if err == nil {
		err = stream.Unmarshal(data, &stored)
	}
	if err == nil && (stored.Format < 1 || stored.Format > memoryFormat) {
		err = fmt.Errorf("its format is not from 1 to %d", memoryFormat)
	}
	if err != nil {
		return m, fmt.Errorf("%s is damaged or from a newer drift, "+
			"so it starts afresh and open findings alert once more (%w)", name, err)
	}
	maps.Copy(m.Findings, stored.Findings)
	maps.Copy(m.Failures, stored.Failures)
	maps.Copy(m.Uncalled, stored.Uncalled)
	maps.Copy(m.Unchecked, stored.Unchecked)
	m.Outbox.add(stored.Outbox)
	return m, nil
}

// forgetAllBut drops the probes that are neither configured nor reported. A merge
// may run without the configuration, and then cannot tell which are gone.
func (m *memory) forgetAllBut(probes []config.Probe, reported []report.Probe) {
	if len(probes) == 0 {
		return
	}
	configured := map[string]bool{wholeRun: true}
	for _, probe := range probes {
		configured[probe.Name] = true
	}
	for _, probe := range reported {
		configured[probe.Name] = true
	}
	maps.DeleteFunc(m.Findings, func(_ string, entry toldFinding) bool { return !configured[entry.Probe] })
	maps.DeleteFunc(m.Failures, func(probe string, _ failure) bool { return !configured[probe] })
	maps.DeleteFunc(m.Unchecked, func(probe string, _ map[schema.ID]int) bool { return !configured[probe] })
	maps.DeleteFunc(m.Uncalled, func(probe string, _ []schema.ID) bool { return !configured[probe] })
}

func (m *memory) save(name string) error {
	var data bytes.Buffer
	err := report.WriteIndented(&data, m)
	if err == nil {
		err = atomicfile.Write(name, data.Bytes())
	}
	if err != nil {
		return fmt.Errorf("the alert memory %s could not be written, "+
			"so the next run will repeat its alerts: %w", name, err)
	}
	return nil
}
