package config

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestABlankValueIsRefusedWhereItMatters(t *testing.T) {
	const request = "probes: [{name: p, http: {url: 'http://api.test', "
	tests := map[string]string{
		"ignore: [{rule: added, path: , reason: r}]":                   "path is blank",
		"ignore: [{rule: ~, path: $.a, reason: r}]":                    "rule is blank",
		"ignore: [{Probe: null, path: $.a, reason: r}]":                "probe is blank",
		"x-a: &a\nignore: [{contract: *a, path: $.a, reason: r}]":      "contract is blank",
		"x-a: &a {path: }\nignore: [{<<: *a, rule: added, reason: r}]": "path is blank",
		"ignore: [{rule: added, path: '${NOT_SET:-}', reason: r}]":     "blank pattern",
		"ignore: [{rule: added, path: ' ', reason: r}]":                "blank pattern",
		"ignore: [{rule: added, until: , reason: r}]":                  "never expire",
		"types: [{contract: , type: a.B}]":                             "every contract",
		"probes: [{name: p, files: ['${NOT_SET:-}']}]":                 "the whole folder",
		"probes: [{name: p, on_demand: , command: [a]}]":               "every time",
		"probes: [{name: p, traffic: {command: [a], only: }}]":         "every host",
		"probes: [{name: p, traffic: {command: [a], only: ['']}}]":     "every host",
		request + "paginate: }}]":                                      "only the first page",
		request + "then: [{each: , url: /a}]}}]":                       "each is blank",
		request + "then: [{each: '', url: /a}]}}]":                     "cannot read the path",
		request + "then: [{with: {id: }, url: '/{id}'}]}}]":            "id has no path",
		request + "headers: {path: , only: ''}, query: }}]":            "",
		"probes: [{name: p, command: [a, '']}]\nignore:\nslack:":       "",
	}
	for text, want := range tests {
		c := &Config{File: filepath.Join(t.TempDir(), "drift.yaml")}
		if err := os.WriteFile(c.File, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := c.readFile()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestTheTablesOfBlanksNameRealKeys(t *testing.T) {
	definitions := object{}
	describe(reflect.TypeFor[Config](), definitions)
	known := object{}
	for _, definition := range definitions {
		maps.Copy(known, definition.(object)["properties"].(object))
	}
	for _, table := range []map[string]string{withoutValue, blankItem} {
		for key := range table {
			if known[key] == nil {
				t.Errorf("the configuration has no key %q", key)
			}
		}
	}
}
