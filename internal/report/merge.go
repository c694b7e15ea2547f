package report

import (
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/support/stream"
)

// Merge joins JSON reports into one. A shard without a report is an error in it,
// and so is each of the expected probes that no report has.
func Merge(files, expected []string) *Report {
	m := merger{whole: &Report{}, have: map[Shard]bool{}}
	for _, name := range files {
		m.whole.Fail("", finding.About(finding.FileSubject, name, m.add(name)))
	}
	m.failMissing(expected)
	whole := m.whole
	whole.Resources = slices.Compact(slices.Sorted(slices.Values(whole.Resources)))
	whole.Notices = slices.Compact(slices.Sorted(slices.Values(whole.Notices)))
	finding.Sort(whole.Findings)
	return whole
}

type merger struct {
	whole *Report
	have  map[Shard]bool
	// shards is how many the run was split into, or 0 while no report has said.
	shards int
}

func (m *merger) add(name string) error {
	part, err := load(name)
	if err != nil {
		return stream.Locate(name, err)
	}
	isShard := part.Shard.Count > 0
	isOtherSplit := m.shards > 0 && m.shards != part.Shard.Count
	if isShard && (m.have[part.Shard] || isOtherSplit) {
		return fmt.Errorf("%s: shard %s is given twice, or is from another split; merge the reports of one run",
			name, part.Shard)
	}
	m.have[part.Shard] = true
	m.shards = max(m.shards, part.Shard.Count)
	m.whole.Add(part)
	m.whole.Resources = append(m.whole.Resources, part.Resources...)
	return nil
}

func (m *merger) failMissing(expected []string) {
	reported := map[string]bool{}
	for _, probe := range m.whole.Probes {
		reported[probe.Name] = true
	}
	unchecked := slices.DeleteFunc(slices.Clone(expected), func(probe string) bool { return reported[probe] })
	for index := 1; index <= m.shards; index++ {
		shard := Shard{Index: index, Count: m.shards}
		if !m.have[shard] {
			unchecked = m.whole.failShard(shard, unchecked)
		}
	}
	for _, probe := range unchecked {
		m.whole.Fail(probe, errors.New("it is in no report, so it was not checked; "+
			"run every shard with this configuration, and name no probes"))
	}
}

// failShard fails those of the probes that a missing shard would have run, and returns the others. If it would have
// run none of them, the run as a whole fails.
func (r *Report) failShard(shard Shard, probes []string) (others []string) {
	for _, probe := range probes {
		if shard.Has(probe) {
			err := fmt.Errorf("shard %s has no report, so this probe was not checked; see why its job failed", shard)
			r.Fail(probe, err)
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
	const advice = "; write it with `drift check --format json`"
	switch {
	case !stored.isWellFormed():
		return nil, errors.New("this is not a report of this drift" + advice)
	case stored.isRecord():
		return nil, errors.New("this is a report of `drift record`, which compares nothing" + advice)
	case slices.ContainsFunc(stored.Probes, func(p Probe) bool { return p.Snapshot == "" }):
		return nil, errors.New("this report is of no comparison with snapshots" + advice)
	}
	return stored.Report, nil
}

// isWellFormed checks what renderers and alerts rely on: each finding has a contract and a known rule.
func (r jsonReport) isWellFormed() bool {
	if r.Format != jsonFormat || r.Findings == nil {
		return false
	}
	all := slices.Clone(r.Findings)
	for _, ignored := range r.Ignored {
		all = append(all, ignored.Finding)
	}
	return !slices.ContainsFunc(all, func(f *finding.Finding) bool {
		return f == nil || len(f.Contracts) == 0 || rules.LookUp(f.Rule) == nil
	})
}
