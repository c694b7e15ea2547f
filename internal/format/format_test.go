package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/formattest"
)

func TestForeignFormatsAreRefusedByName(t *testing.T) {
	for name, content := range map[string]string{
		"WireMock":          `{"mappings":[{"request":{"urlPath":"/vms"},"response":{"body":"canary"}}]}`,
		"recorded exchange": `{"request":{"method":"GET","url":"/vms"},"response":{"status":200,"body":"canary"}}`,
		"VCR":               "---\nhttp_interactions:\n- request:\n    uri: canary\nrecorded_with: VCR 6\n",
		"Pact":              `{"consumer":{"name":"a"},"provider":{"name":"b"},"interactions":[]}`,
		"Nock":              `[{"scope":"https://api.test","method":"GET","path":"/vms","status":200,"response":{}}]`,
		"AWS service model": `{"metadata":{"protocol":"json","apiVersion":"1"},"operations":{},"shapes":{}}`,
		"JSON Schema":       `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object"}`,
		"binary data":       "canary\x00",
		"it is empty":       " \n",
		"in no format":      "a canary sings",
	} {
		formattest.Refused(t, map[string]string{content: name})
	}
}

func TestResponsesThatResembleOtherFormatsAreResponses(t *testing.T) {
	for _, content := range []string{
		`{"$schema":"https://api.test/schemas/VM.json","type":"object","properties":{}}`,
		`{"event":"push","request":{"method":"POST","url":"/hook"},"response":{"status":200,"body":""}}`,
		`{"encrypted_data":"x","key_id":"k"}`,
		`{"typeName":"VM","properties":{},"shapes":[],"mappings":[{"id":1}]}`,
		`{"version":3,"checkpoint":{"id":1}}`,
		`[{"openapi":"3.0.0","name":"a catalogue of APIs"}]`,
	} {
		if kind := formattest.Read(t, content).Kind; kind != schema.Responses {
			t.Errorf("%s is read as %s", content, kind)
		}
	}
}

func TestAFormatIsToldByAKeyFarFromTheStart(t *testing.T) {
	late := `{"a":"` + strings.Repeat("x", 100_000) + `","openapi":"3.0.0"}`
	if got := format.Identify(strings.NewReader(late)); got != "openapi" {
		t.Errorf("got %q", got)
	}
}

func TestASnapshotStandsForItsDocument(t *testing.T) {
	recorded := string(formattest.Snapshot(t, `{"a":1}`))
	if got := formattest.Harmful(formattest.Findings(t, recorded, `{"a":null}`)); got != "became-null $.a" {
		t.Errorf("got %q", got)
	}
}

func TestAnAliasBombIsRefusedBeforeItIsExpanded(t *testing.T) {
	bomb := "openapi: 3.0.0\nx0: &x0 [1, 1]\n"
	for i := range 80 {
		bomb += fmt.Sprintf("x%d: &x%[1]d [*x%d, *x%[2]d]\n", i+1, i)
	}
	// Expanding it would fail at some later line.
	formattest.Refused(t, map[string]string{bomb: "input:1: with its aliases expanded"})
}

func TestOnlyRecordingsHaveExchanges(t *testing.T) {
	for _, recording := range []string{
		formattest.HAR(formattest.Get{Path: "/vms", Body: "[1]"}),
		"interactions:\n- request: {method: GET, url: 'https://api.test/vms'}\n  response: {code: 200, body: '[1]'}\n",
	} {
		got, err := format.Exchanges(strings.NewReader(recording))
		if err != nil || len(got) != 1 || got[0].URL != "https://api.test/vms" || string(got[0].Body) != "[1]" {
			t.Errorf("got %v and the error %v from %s", got, err, recording)
		}
	}
	if _, err := format.Exchanges(strings.NewReader(`{"url":"https://api.test"}`)); err == nil {
		t.Error("a response is taken for a recording")
	}
}

func TestIsDescription(t *testing.T) {
	for body, want := range map[string]bool{
		`{"swagger": "2.0", "info": {"title": "a"}, "paths": {}}`:   true,
		`{"openapi": "3.0.0", "info": {"title": "a"}, "paths": {}}`: true,
		`{"name": "an openapi gateway", "swagger_url": "/docs"}`:    false,
		`{"id": 1}`: false,
	} {
		if got := format.IsDescription([]byte(body)); got != want {
			t.Errorf("%s: got %t, want %t", body, got, want)
		}
	}
}
