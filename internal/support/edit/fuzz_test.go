package edit

import (
	"bytes"
	"testing"
)

// FuzzApply holds every change to the promise of the package: what was JSON or XML still is.
func FuzzApply(f *testing.F) {
	f.Add([]byte(`{"a": [1, "x\n", {"b": null}], "c": {}, "d": true}`))
	f.Add([]byte(`<?xml version="1.0"?><r xmlns="x" a='1'><i>1</i><i b="2"/><j><![CDATA[<]]></j></r>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		const longest = 2048 // each value's change is parsed again
		body := Parse(data[:min(len(data), longest)])
		if body == nil {
			return
		}
		if !body.XML && len(bytes.TrimSpace(body.data[body.Root.outer.end:])) > 0 {
			return // what follows the value is left as it is, and may run into its replacement
		}
		reparse := parseJSON
		if body.XML {
			reparse = parseXML
		}
		body.Root.Walk(func(v *Value) {
			for _, change := range Changes {
				if edited := body.With(body.Apply(change, v)...); reparse(edited) == nil {
					t.Fatalf("%s at %q leaves %q", change, v.Key, edited)
				}
			}
		})
	})
}
