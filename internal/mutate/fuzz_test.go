package mutate

import (
	"bytes"
	"testing"

	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/traffic"
)

// FuzzKinds holds every mutation to a promise: what was JSON or XML still is.
func FuzzKinds(f *testing.F) {
	f.Add([]byte(`{"a": [1, "x\n", {"b": null}], "c": {}, "d": true}`))
	f.Add([]byte(`<?xml version="1.0"?><r xmlns="x" a='1'><i>1</i><i b="2"/><j><![CDATA[<]]></j></r>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		const longest = 2048 // each value's mutation is parsed again
		answer, ok := Parse(&traffic.Exchange{Body: data[:min(len(data), longest)]})
		if !ok {
			return
		}
		body := answer.Parsed
		if !body.XML && body.Spelling(body.Root) != string(bytes.TrimSpace(answer.Body)) {
			return // what follows the value is left as it is, and may run into its replacement
		}
		reparse := edit.ParseJSON
		if body.XML {
			reparse = edit.ParseXML
		}
		body.Root.Walk(func(v *edit.Value) {
			for _, kind := range Kinds {
				if kind.Edit == nil {
					continue
				}
				if edited := answer.With(kind.Edit(answer, v)).Body; reparse(edited) == nil {
					t.Fatalf("%s at %q leaves %q", kind.Phrase, v.Key, edited)
				}
			}
		})
	})
}
