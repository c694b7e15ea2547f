package sink_test

import (
	"testing"

	"github.com/drift/drift/internal/source/flow/sink"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/support/moduletest"
)

func TestWhatBecomesOfAParameter(t *testing.T) {
	decoded := sink.Fate{Codecs: model.JSON, Fills: true}
	functions := map[string]struct {
		code string
		want sink.Fate
	}{
		"ignored":   {`(v any) { println(v) }`, sink.Fate{}},
		"encoded":   {`(v any) { json.Marshal(v) }`, sink.Fate{}},
		"direct":    {`(v any) { json.Unmarshal(nil, v) }`, decoded},
		"passedOn":  {`(v any) { direct(v) }`, decoded},
		"captured":  {`(v any) { func() { direct(v) }() }`, decoded},
		"recursive": {`(v any) { recursive(v); direct(v) }`, decoded},
		"either": {
			`(v any) { direct(v); xml.Unmarshal(nil, v) }`, sink.Fate{Codecs: model.JSON | model.XML, Fills: true},
		},
		"strict": {
			`(v any) { d := json.NewDecoder(nil); d.DisallowUnknownFields(); d.Decode(v) }`,
			sink.Fate{Codecs: model.JSON, Strict: true, Fills: true},
		},
		"strictAtTimes": {
			`(v any, b bool) { d := json.NewDecoder(nil); if b { d.DisallowUnknownFields() }; d.Decode(v) }`, decoded,
		},
		"kept":     {`(v any, r *request) { r.result = v }`, sink.Fate{Kept: true}},
		"assigned": {`(r *request) { r.result = 1 }`, sink.Fate{Fills: true}},
	}
	text := `package p; import ("encoding/json"; "encoding/xml"); type request struct{ result any }`
	for name, function := range functions {
		text += "\nfunc " + name + function.code
	}
	p := programtest.Load(t, moduletest.Files{"p.go": text})
	pkg := p.Functions[0].Pkg
	for name, function := range functions {
		if got := sink.NewTracer(p).Of(pkg.Func(name).Params[0]); got != function.want {
			t.Errorf("%s: got %+v, want %+v", name, got, function.want)
		}
	}
}
