package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestShardSyntax(t *testing.T) {
	for text, valid := range map[string]bool{
		"1/1": true, "2/5": true, "0/3": false, "4/3": false, "1/1001": false, "1/2x": false, "01/2": false, "": false,
	} {
		if err := new(Shard).UnmarshalText([]byte(text)); (err == nil) != valid {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}

func TestEachProbeIsInOneShard(t *testing.T) {
	for i := range 50 {
		probe := fmt.Sprint("probe-", i)
		holders := 0
		for index := 1; index <= 3; index++ {
			if (Shard{Index: index, Count: 3}).Has(probe) {
				holders++
			}
		}
		if holders != 1 || !(Shard{}).Has(probe) {
			t.Errorf("%s is in %d shards", probe, holders)
		}
	}
}

func TestMerge(t *testing.T) {
	shard := func(index, count int) string {
		r := checked(found("became-null", fmt.Sprint("key", index), "became null"))
		r.Shard = Shard{Index: index, Count: count}
		return render(t, "json", r, Options{})
	}
	asJSON := func(r *Report) []string { return []string{render(t, "json", r, Options{})} }
	for name, test := range map[string]struct {
		reports, expected []string
		findings          int
		failure           string
	}{
		"every shard":      {reports: []string{shard(2, 2), shard(1, 2)}, expected: []string{"vms"}, findings: 2},
		"a shard is lost":  {reports: []string{shard(1, 2)}, findings: 1, failure: "shard 2/2 has no report"},
		"a shard twice":    {reports: []string{shard(1, 1), shard(1, 1)}, findings: 1, failure: "given twice"},
		"another split":    {reports: []string{shard(1, 1), shard(2, 3)}, findings: 1, failure: "another split"},
		"a probe is lost":  {reports: asJSON(checked()), expected: []string{"disks"}, failure: "it is in no report"},
		"of record":        {reports: asJSON(recordReport()), failure: "`drift record`, which compares nothing"},
		"of diff":          {reports: asJSON(upgradeReport()), failure: "no comparison with snapshots"},
		"another document": {reports: []string{`{"a":1}`}, failure: "0.json: this is not a report"},
		"an unknown rule":  {reports: []string{`{"format":1,"findings":[{"rule":"x"}]}`}, failure: "not a report"},
	} {
		t.Run(name, func(t *testing.T) {
			merged := Merge(save(t, test.reports), test.expected)
			if len(merged.Findings) != test.findings || len(merged.Errors) != min(1, len(test.failure)) {
				t.Errorf("got %d findings and the errors %v", len(merged.Findings), merged.Errors)
			}
			contains(t, fmt.Sprint(merged.Errors), test.failure)
		})
	}
}

func save(t *testing.T, texts []string) (names []string) {
	t.Helper()
	for i, text := range texts {
		name := filepath.Join(t.TempDir(), fmt.Sprint(i, ".json"))
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		names = append(names, name)
	}
	return names
}
