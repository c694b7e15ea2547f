package report

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/stream"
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

// Merge joins JSON reports into one. A shard without a report is an error in it,
// and so is each of the expected probes that no report has.
func Merge(files, expected []string) *Report {
	whole := &Report{}
	have := map[Shard]bool{}
	count := 0
	for _, name := range files {
		part, err := load(name)
		switch {
		case err != nil:
			whole.Fail("", finding.About(finding.FileSubject, name, stream.Locate(name, err)))
		case part.Shard.Count > 0 && (have[part.Shard] || count > 0 && count != part.Shard.Count):
			err = fmt.Errorf("%s: shard %s is given twice, or is from another split; merge the reports of one run",
				name, part.Shard)
			whole.Fail("", finding.About(finding.FileSubject, name, err))
		default:
			have[part.Shard] = true
			count = max(count, part.Shard.Count)
			whole.Add(part)
			whole.Resources = append(whole.Resources, part.Resources...)
		}
	}
	reported := map[string]bool{}
	for _, probe := range whole.Probes {
		reported[probe.Name] = true
	}
	unchecked := slices.DeleteFunc(slices.Clone(expected), func(probe string) bool { return reported[probe] })
	for index := 1; index <= count; index++ {
		if shard := (Shard{index, count}); !have[shard] {
			unchecked = whole.failShard(shard, unchecked)
		}
	}
	for _, probe := range unchecked {
		whole.Fail(probe, errors.New("it is in no report, so it was not checked; run every shard with this configuration, and name no probes"))
	}
	slices.Sort(whole.Resources)
	whole.Resources = slices.Compact(whole.Resources)
	slices.Sort(whole.Notices)
	whole.Notices = slices.Compact(whole.Notices)
	finding.Sort(whole.Findings)
	return whole
}

// failShard lays a missing shard to those of the probes that it has, or else to the run, and returns the others.
func (r *Report) failShard(shard Shard, probes []string) (others []string) {
	for _, probe := range probes {
		if shard.Has(probe) {
			r.Fail(probe, fmt.Errorf("shard %s has no report, so this probe was not checked; see why its job failed", shard))
		} else {
			others = append(others, probe)
		}
	}
	if len(others) == len(probes) {
		err := fmt.Errorf("shard %s has no report, so its probes were not checked; see why its job failed", shard)
		r.Fail("", finding.About(finding.ShardSubject, shard.String(), err))
	}
	return others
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
	malformed := func(f *finding.Finding) bool { return f == nil || len(f.Contracts) == 0 || rules.LookUp(f.Rule) == nil }
	if stored.Format != jsonFormat || stored.Findings == nil || slices.ContainsFunc(stored.Findings, malformed) || slices.ContainsFunc(stored.Ignored, func(i Ignored) bool { return malformed(i.Finding) }) {
		return nil, errors.New("this is not a report of this drift; write it with `drift check --format json`")
	}
	if slices.ContainsFunc(stored.Probes, func(p Probe) bool { return p.Recorded != "" }) {
		return nil, errors.New("this is a report of `drift record`, which compares nothing; write it with `drift check --format json`")
	}
	if slices.ContainsFunc(stored.Probes, func(p Probe) bool { return p.Snapshot == "" }) {
		return nil, errors.New("this report is of no comparison with snapshots; write it with `drift check --format json`")
	}
	return stored.Report, nil
}
