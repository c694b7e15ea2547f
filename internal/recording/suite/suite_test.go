package suite_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/suite"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

func readVM(api providertest.API, _ *provider.Call) (provider.Object, error) {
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

// recordRead records a test that reads one machine, in the given time, from a cassette of an API under /v2.
func recordRead(
	t *testing.T, plugin *providertest.Plugin, settings provider.Settings, took time.Duration,
) (*recording.Recording, *suite.Call) {
	t.Helper()
	source := suite.Cassettes{Files: []string{"a.yaml"}}
	source.Read = func(string) ([]*traffic.Exchange, error) {
		request := traffic.Request{Method: "GET", URL: "https://api.acme.test/v2/vms/current"}
		return []*traffic.Exchange{{Request: request, Status: 200, Body: []byte(`{"id": "41"}`)}}, nil
	}
	made := &provider.Made{Call: providertest.Read("41"), Ended: time.Time{}.Add(took)}
	made.Outcome = provider.Outcome{Status: provider.Succeeded, State: provider.Object{"id": "41"}}
	transcript := &provider.Transcript{Settings: settings, Calls: []*provider.Made{made}}
	tests := suite.Tests([]provider.Heard{{Test: "TestA", Transcript: transcript}}, "")
	options := suite.Options{Plugin: plugin, Timeout: time.Minute, Progress: func(string) {}}
	r, err := suite.Record(t.Context(), tests, source, options)
	if err != nil || plugin.Running.Load() != 0 {
		t.Fatalf("got %v, with %d providers still running", err, plugin.Running.Load())
	}
	return r, tests[0].Calls[0]
}

// readWithSettings needs a key, and a base URL from its configuration or a variable.
func readWithSettings(api providertest.API, _ *provider.Call) (provider.Object, error) {
	var config struct{ Key, URL string }
	_ = json.Unmarshal(api.Settings.Config, &config) // it may have none
	for _, base := range []string{config.URL, api.Settings.Env["ACME_BASEURL"]} {
		if path, isURL := strings.CutPrefix(base, "https://api.acme.test"); isURL && config.Key != "" {
			var vm struct{ ID string }
			err := api.Get(path+"/vms/current", &vm)
			return provider.Object{"id": vm.ID}, err
		}
	}
	return nil, errors.New("it is not set up")
}

func TestTheBinaryGetsWhatTheTestsGiveInCode(t *testing.T) {
	const base = "https://api.acme.test/v2"
	for name, c := range map[string]struct{ config, variable, want string }{
		"nothing is missing": {config: `{"key":"k","url":"` + base + `"}`, want: "[url]"},
		"no key":             {config: `{"key":null,"url":"` + base + `"}`, want: "[url]"},
		"no URL":             {config: `{"key":"k","url":null}`, want: "[url]"},
		"no provider block":  {want: "[url]"},
		"a placeholder":      {config: `{"key":"k","url":"unused"}`, want: "[url]"},
		"one in a variable":  {config: `{"key":"k"}`, variable: "unused", want: "[ACME_BASEURL]"},
	} {
		t.Run(name, func(t *testing.T) {
			settings := provider.Settings{Config: []byte(c.config), Env: process.Environment{}}
			if c.variable != "" {
				settings.Env["ACME_BASEURL"] = c.variable
			}
			r, call := recordRead(t, &providertest.Plugin{Read: readWithSettings}, settings, 0)
			if call.Entry == nil {
				t.Fatal(call.Why)
			}
			if got := fmt.Sprint(r.Sessions[0].Settings.Endpoints); got != c.want {
				t.Errorf("%s lead to drift, want %s", got, c.want)
			}
		})
	}
}

func TestAReplayMaySleepAsLongAsTheCallDid(t *testing.T) {
	const sleep = 90 * time.Second
	read := func(api providertest.API, _ *provider.Call) (provider.Object, error) {
		if deadline, _ := api.Context.Deadline(); time.Until(deadline) < sleep {
			return nil, context.DeadlineExceeded
		}
		return provider.Object{"id": "41"}, api.Get("/v2/vms/current", &struct{}{})
	}
	for took, isSound := range map[time.Duration]bool{time.Second: false, sleep: true} {
		_, call := recordRead(t, &providertest.Plugin{Read: read}, provider.Settings{}, took)
		if (call.Entry != nil) != isSound {
			t.Errorf("after a call of %s: %q", took, call.Why)
		}
	}
}

func TestAWriteIsReplayedOnlyOnceSomeTestsReadHasComeToDrift(t *testing.T) {
	source := suite.Cassettes{Files: []string{"a.yaml"}}
	source.Read = func(string) ([]*traffic.Exchange, error) {
		request := traffic.Request{Method: "GET", URL: "https://api.acme.test/vms/current"}
		return []*traffic.Exchange{{Request: request, Status: 200, Body: []byte(`{"id": "41"}`)}}, nil
	}
	for last, isReplayed := range map[provider.Operation]bool{provider.Read: true, provider.Delete: false} {
		var heard []provider.Heard
		for i, operation := range append(slices.Repeat([]provider.Operation{provider.Create}, 50), last) {
			made := &provider.Made{Call: providertest.Read("41")}
			made.Call.Operation = operation
			made.Outcome = provider.Outcome{Status: provider.Succeeded, State: provider.Object{"id": "41"}}
			transcript := &provider.Transcript{Calls: []*provider.Made{made}}
			heard = append(heard, provider.Heard{Test: fmt.Sprintf("Test%02d", i), Transcript: transcript})
		}
		tests := suite.Tests(heard, "")
		options := suite.Options{Plugin: &providertest.Plugin{Read: readVM}, Timeout: time.Minute, Progress: func(string) {}}
		if _, err := suite.Record(t.Context(), tests, source, options); err != nil {
			t.Fatal(err)
		}
		if first := tests[0].Calls[0]; (first.Entry != nil) != isReplayed {
			t.Errorf("where the last test makes a %s: %q", last.Kind(), first.Why)
		}
	}
}

func TestAFailedTestIsNotPairedWithAnotherError(t *testing.T) {
	source := suite.Cassettes{Files: []string{"a.yaml"}}
	source.Read = func(string) ([]*traffic.Exchange, error) {
		request := traffic.Request{Method: "GET", URL: "https://api.acme.test/vms/current"}
		return []*traffic.Exchange{{Request: request, Status: 400, Body: []byte(`{"id": "41"}`)}}, nil
	}
	for said, want := range map[string]string{
		"status 400": "", "network is unreachable": "it fails for another reason than it did",
	} {
		made := &provider.Made{Call: providertest.Read("41")}
		made.Outcome = provider.Outcome{Status: provider.Failed, Err: provider.Diagnostic{Text: said}}
		heard := provider.Heard{Test: "TestA", Transcript: &provider.Transcript{Calls: []*provider.Made{made}}}
		tests := suite.Tests([]provider.Heard{heard}, "")
		tests[0].Failed = true
		plugin := &providertest.Plugin{Read: readVM, Words: []string{"status network is unreachable"}}
		options := suite.Options{Plugin: plugin, Timeout: time.Minute, Progress: func(string) {}}
		if _, err := suite.Record(t.Context(), tests, source, options); err != nil {
			t.Fatal(err)
		}
		if got := tests[0].Calls[0].Why; got != want {
			t.Errorf("after %q: got %q, want %q", said, got, want)
		}
	}
}
