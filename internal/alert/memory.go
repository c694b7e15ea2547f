// Package alert decides what is news since the last run, and tells Slack.
package alert

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/drift/drift/internal/atomicfile"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/stream"
)

const (
	memoryFormat  = 1
	maxMemorySize = 256 * stream.MiB
	// ownFolder is where the memory lives by default, out of git's sight.
	ownFolder = ".drift"
)

// memory is what Slack has been told. It is written only after Slack has
// taken a message, so losing it costs a repeat and never a miss.
type memory struct {
	Format int `json:"format"`
	// Findings are by id, and Failures by probe.
	Findings map[string]alerted `json:"findings"`
	Failures map[string]failure `json:"failures"`
}

type alerted struct {
	Probe     string           `json:"probe"`
	Severity  finding.Severity `json:"severity"`
	Contracts []schema.ID      `json:"contracts"`
	Path      schema.Path      `json:"path"`
	Headline  string           `json:"headline"`
	// Patience is how many more runs without the finding it takes to clear it.
	Patience int `json:"patience,omitzero"`
}

type failure struct {
	Runs    int  `json:"runs"`
	Alerted bool `json:"alerted,omitzero"`
}

func newMemory() memory {
	return memory{Format: memoryFormat, Findings: map[string]alerted{}, Failures: map[string]failure{}}
}

// recall looks a finding up under each of its paths, since which of them leads depends on what a run saw.
func (m memory) recall(f *finding.Finding) (alerted, bool) {
	entry, told := m.Findings[f.ID]
	for _, part := range f.Also {
		if !told {
			entry, told = m.Findings[part.ID]
		}
	}
	return entry, told
}

// loadMemory returns an empty memory along with any error, so that a damaged
// file cannot hold an alert back.
func loadMemory(name string) (memory, error) {
	data, err := stream.ReadFile(name, maxMemorySize)
	if errors.Is(err, fs.ErrNotExist) {
		return newMemory(), nil
	}
	var stored memory
	if err == nil {
		err = stream.Unmarshal(data, &stored)
	}
	if err != nil || stored.Format != memoryFormat {
		return newMemory(), fmt.Errorf("%s is damaged or from a newer drift, so it starts afresh and open findings alert once more", name)
	}
	return stored, nil
}

func (m memory) save(name string) error {
	var data bytes.Buffer
	err := report.WriteIndented(&data, m)
	if err == nil {
		err = atomicfile.Write(name, data.Bytes())
	}
	if dir := filepath.Dir(name); err == nil && filepath.Base(dir) == ownFolder {
		err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("the alert memory %s could not be written, so the next run will repeat its alerts: %w", name, err)
	}
	return nil
}
