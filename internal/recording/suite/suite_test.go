package suite_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording/suite"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

func readVM(api providertest.API, call *provider.Call) (provider.Object, error) {
	var vm struct{ ID, Name string }
	err := api.Get("/vms/current", &vm)
	return provider.Object{"id": vm.ID, "name": vm.Name}, err
}

func TestATestIsPairedWithTheCassetteThatGivesItsAnswers(t *testing.T) {
	cassettes := map[string]string{
		"1.yaml": `{"id": "41", "name": "cedar"}`, "2.yaml": `{"id": "42", "name": "maple"}`,
	}
	source := suite.Cassettes{Files: slices.Sorted(maps.Keys(cassettes))}
	source.Read = func(file string) ([]*traffic.Exchange, error) {
		request := traffic.Request{Method: "GET", URL: "https://elsewhere.test/vms/current"}
		return []*traffic.Exchange{{Request: request, Status: 200, Body: []byte(cassettes[file])}}, nil
	}
	var heard []provider.Heard
	for test, state := range map[string]provider.Object{
		"TestMaple":   {"id": "42", "name": "maple"},
		"TestRenamed": {"id": "41", "name": "birch"},
		"TestUntaped": {"id": "99"},
	} {
		transcript := &provider.Transcript{Settings: provider.Settings{Env: process.Environment{"ACME_TOKEN": "real-token"}}}
		for range 2 {
			outcome := provider.Outcome{Status: provider.Succeeded, State: state}
			transcript.Calls = append(transcript.Calls, &provider.Made{Call: providertest.Read("x"), Outcome: outcome})
		}
		heard = append(heard, provider.Heard{Test: test, Transcript: transcript})
	}
	tests := suite.Tests(heard, "")
	plugin := &providertest.Plugin{Read: readVM}
	options := suite.Options{Plugin: plugin, Timeout: time.Minute, Progress: func(string) {}}
	r, err := suite.Record(t.Context(), tests, source, options)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, test := range tests {
		got = append(got, fmt.Sprint(test.Name, " ", test.Cassette, " ", len(test.Calls), " ", test.Calls[0].Why))
	}
	want := []string{
		"TestMaple 2.yaml 1 ", "TestRenamed 1.yaml 1 it gets another name",
		"TestUntaped  1 no cassette has anything of this test's",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("-want +got:\n%s", d)
	}
	if len(r.Entries) != 1 || r.Sessions[0].Settings.Env["ACME_TOKEN"] == "real-token" || plugin.Running.Load() != 0 {
		t.Errorf("got %d entries, %d providers still running, and the settings %v",
			len(r.Entries), plugin.Running.Load(), r.Sessions[0].Settings)
	}
}
