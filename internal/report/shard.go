package report

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/diff"
	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/stream"
)

// Shard is one of several runs that split the probes between them. The zero value is all of them.
type Shard struct{ Index, Count int }

const mostShards = 1000

// UnmarshalText reads "2/5".
func (s *Shard) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "%d/%d", &s.Index, &s.Count); err != nil || s.String() != string(text) || s.Index < 1 || s.Index > s.Count || s.Count > mostShards {
		return fmt.Errorf("%q is not a shard; write I/N with I from 1 to N, such as 2/5", text)
	}
	return nil
}

// MarshalText writes "2/5".
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Has goes by the probe's name alone, so that adding a probe moves no other.
func (s Shard) Has(probe string) bool {
	sum := sha256.Sum256([]byte(probe))
	return s.Count == 0 || binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1)
}

// Merge joins JSON reports into one. A shard without a report is an error in it.
func Merge(files []string) *Report {
	whole := &Report{}
	have, count := map[Shard]bool{}, 0
	for _, name := range files {
		part, err := load(name)
		switch {
		case err != nil:
			whole.Fail("", stream.Locate(name, err))
		case part.Shard.Count > 0 && (have[part.Shard] || count > 0 && count != part.Shard.Count):
			whole.Fail("", fmt.Errorf("%s: shard %s is given twice, or is from another split; merge the reports of one run", name, part.Shard))
		default:
			have[part.Shard], count = true, max(count, part.Shard.Count)
			whole.Add(part)
		}
	}
	for index := 1; index <= count; index++ {
		if shard := (Shard{index, count}); !have[shard] {
			whole.Fail("", fmt.Errorf("shard %s has no report, so its probes were not checked; see why its job failed", shard))
		}
	}
	slices.Sort(whole.Notices)
	whole.Notices = slices.Compact(whole.Notices)
	finding.Sort(whole.Findings)
	return whole
}

func load(name string) (*Report, error) {
	data, err := stream.ReadFile(name, stream.GiB)
	if err != nil {
		return nil, err
	}
	stored := jsonReport{Report: &Report{}}
	if err := stream.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	malformed := func(f *finding.Finding) bool { return f == nil || len(f.Contracts) == 0 || diff.LookUp(f.Rule) == nil }
	if stored.Format != jsonFormat || stored.Findings == nil || slices.ContainsFunc(stored.Findings, malformed) || slices.ContainsFunc(stored.Ignored, func(i Ignored) bool { return malformed(i.Finding) }) {
		return nil, errors.New("this is not a report of this drift; write it with `drift check --format json`")
	}
	return stored.Report, nil
}
