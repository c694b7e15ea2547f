package report

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/finding"
)

// jsonFormat is the version of the JSON report.
const jsonFormat = 1

type jsonReport struct {
	Format int `json:"format"`
	*Report
}

func writeJSON(w io.Writer, r *Report, _ Options) error {
	type described struct {
		*finding.Finding
		Consequence string `json:"consequence,omitzero"`
	}
	var findings []described
	for _, f := range r.Findings {
		own := *f
		own.Advice = f.Engine().Say(f.Advice)
		findings = append(findings, described{Finding: &own, Consequence: Consequence(f)})
	}
	return WriteIndented(w, struct {
		Format int `json:"format"`
		// Findings hides the report's own.
		Findings []described `json:"findings"`
		*Report
	}{Format: jsonFormat, Findings: findings, Report: r})
}

// WriteIndented writes a value as JSON that is safe in a workflow's log.
func WriteIndented[T any](w io.Writer, value T) error {
	data, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	// A workflow's runner obeys ##[ anywhere. That can only occur inside a string, where the escape means the same.
	data = bytes.ReplaceAll(data, []byte("##["), []byte(`#\u0023[`))
	_, err = w.Write(append(data, '\n'))
	return err
}
