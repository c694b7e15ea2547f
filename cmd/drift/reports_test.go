package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
)

type sarifLog struct {
	Schema  string `json:"$schema"`
	Version string
	Runs    []struct {
		Tool struct {
			Driver struct {
				Name  string
				Rules []struct {
					ID                                      string
					ShortDescription, FullDescription, Help struct{ Text string }
				}
			}
		}
		Results []struct {
			RuleID, Level string
			Message       struct{ Text string }
			Locations     []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           struct{ StartLine, EndLine, StartColumn, EndColumn int }
				}
			}
		}
	}
}

// sarifPlaces checks what code scanning requires, and lists the results' places.
func sarifPlaces(w *workspace, text string) []string {
	w.Helper()
	var log sarifLog
	w.check(json.Unmarshal([]byte(text), &log))
	run := log.Runs[0]
	rules := map[string]bool{}
	for _, rule := range run.Tool.Driver.Rules {
		described := rule.ShortDescription.Text != "" && rule.FullDescription.Text != "" && rule.Help.Text != ""
		rules[rule.ID] = described && len(rule.FullDescription.Text) <= 1024
	}
	var places []string
	for _, result := range run.Results {
		at := result.Locations[0].PhysicalLocation
		versioned := log.Schema != "" && log.Version == "2.1.0"
		placed := min(at.Region.EndLine, at.Region.StartColumn, at.Region.EndColumn) >= 1
		if !versioned || !placed || !rules[result.RuleID] || result.Message.Text == "" {
			w.Errorf("code scanning would refuse %+v", result)
		}
		places = append(places, fmt.Sprint(result.Level, " ", at.ArtifactLocation.URI, ":", at.Region.StartLine))
	}
	return places
}

func TestOneRunWritesEveryFormat(t *testing.T) {
	w := newWorkspace(t)
	w.write(".git/HEAD", "")
	w.tinyProvider("my app/provider")
	w.write("my app/drift.yaml", "source: provider\nprobes: [{name: vm, files: vm.har}]")
	w.write("my app/vm.har", har(get("/vms/1", `{"name":"a","image":{"id":"1"}}`), get("/jobs", `{"a":1,"b":1}`)))
	root := w.dir
	w.dir = w.path("my app")
	w.drift(0, "record")
	w.write("vm.har", har(get("/vms/1", `{"name":"a","image":null}`), get("/jobs", `{"a":1}`)))
	w.drift(1, "check", "-o", "r.sarif", "-o", "r.MD", "-o", "html="+root+"/out/page",
		"-o", "github=marks", "-o", "r.json").says("BREAKING")

	crash := lineWith(tinyProvider, "vm.Image.ID")
	equal(t, sarifPlaces(w, w.read("r.sarif")), []string{
		fmt.Sprint("error my%20app/snapshots/vm.json:", lineWith(w.read("snapshots/vm.json"), "$.b")),
		fmt.Sprint("error my%20app/provider/main.go:", crash),
	})
	contains(t, w.read("marks"),
		fmt.Sprintf("::error file=my app/provider/main.go,line=%d,title=drift became-null::", crash))
	contains(t, w.read("r.MD"), "## drift: 2 breaking", "`println(vm.Image.ID)`")
	contains(t, w.read("../out/page"), "println(vm.Image.ID)</mark>", "vm := fetch()", "← became-null")
	w.drift(2, "check", "-o", "r.pdf").says("FORMAT=FILE")
}

func TestShardsMergeIntoOneReportAndOneMessage(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"a":1}`)
	slack := w.serveSlack()
	w.configure("%s"+webhookSettings, manyProbes(12, api.url))
	w.drift(0, "record")
	api.set(`{"a":null}`)
	shardOf := func() map[string]int {
		shards := map[string]int{}
		for i := 1; i <= 3; i++ {
			r := w.report(0, "check", "--shard", fmt.Sprint(i, "/3"), "--fail-on", "never", "-o", fmt.Sprint(i, ".json"))
			for _, f := range r.Findings {
				shards[f.Probe] = i
			}
		}
		return shards
	}
	before := shardOf()
	equal(t, slices.Compact(slices.Sorted(maps.Values(before))), []int{1, 2, 3})
	equal(t, w.report(1, "merge", "3.json", "1.json", "2.json", "--notify").Findings, w.report(1, "check").Findings)
	slack.got(w, "12 new breaking changes")
	w.drift(2, "merge", "1.json", "2.json", "--notify", "--fail-on", "never").says("shard 3/3 has no report")
	slack.got(w)
	w.drift(2, "merge", "drift.yaml").says("drift.yaml")
	w.drift(2, "check", "--shard", "0/3").says("not a shard")
	w.drift(2, "check", "--shard", "1/3", "--notify").says("drift merge")

	w.configure("%s", manyProbes(7, api.url))
	for probe, shard := range shardOf() {
		equal(t, shard, before[probe])
	}
}
