package stream_test

import (
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/formattest"
)

const sizedCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vms.acme.test
spec:
  versions:
  - {name: v1, storage: true, schema: {openAPIV3Schema: {properties: {size: {type: integer, maximum: 9}}}}}
`

const dumpLog = `2026-01-05T10:00:00.000Z [DEBUG] provider.terraform-provider-acme: Acme API Request Details:
---[ REQUEST ]---------------------------------------
GET /vms/1 HTTP/1.1
Host: api.test

-----------------------------------------------------
2026-01-05T10:00:00.000Z [DEBUG] provider.terraform-provider-acme: Acme API Response Details:
---[ RESPONSE ]--------------------------------------
HTTP/1.1 200 OK

{"id":1}
-----------------------------------------------------
`

func TestASlipOfTypingOrPastingIsNamed(t *testing.T) {
	for name, tc := range map[string]struct{ content, cause string }{
		"fenced JSON": {"```json\n{\"id\":1}\n```\n", "Markdown code fence"},
		"fenced YAML": {"```yaml\n" + sizedCRD + "```\n",
			"input:1: this is not valid YAML: a Markdown code fence"},
		"leading comment": {"// canary\n{\"id\":1}", "a comment comes before the JSON"},
		"inner comment": {"{\"id\":1,\n// canary\n\"a\":2}",
			"input:2: this is not valid JSON: JSON has no comments"},
		"comma in a sample": {"{\"id\":[1,\n]}", "a comma follows the last item"},
		"comma in a schema": {`{"provider_schemas":{}, }`, "a comma follows the last item"},
		"NaN":               {`{"id":NaN}`, "no NaN or Infinity"},
		"-Infinity":         {`{"provider_schemas":{},"a":-Infinity}`, "no NaN or Infinity"},
		"space in JSON":     {"{\"id\":\u00a01}", "no-break space"},
		"space in YAML": {strings.Replace(sizedCRD, ": ", ":\u00a0", 1),
			"input:1: this is not valid YAML: a no-break space"},
		"space hides kind": {"openapi:\u00a03.0.0\n", "no-break space"},
		"tab": {strings.Replace(sizedCRD, "  name", "\tname", 1),
			"input:4: this is not valid YAML: a tab indents"},
		"number for text": {`{"format_version":1.0,"provider_schemas":{}}`,
			"is a number, where the format requires text"},
		"text for a flag": {strings.Replace(sizedCRD, "true", "canary", 1),
			"is text, where the format requires a boolean"},
		"text for a number": {"version: canary\ninteractions: []\n",
			"is text, where the format requires a whole number"},
		"log as an array": {`[{"@level":"info","@message":"canary","@timestamp":"2026-01-05T10:00:00Z"}]`, "one entry a line"},
		"log with CR":     {strings.ReplaceAll(dumpLog, "\n", "\r"), "carriage return alone"},
	} {
		t.Run(name, func(t *testing.T) { formattest.Refused(t, map[string]string{tc.content: tc.cause}) })
	}
}

func TestAMistypedKeywordIsNotPassedOverInSilence(t *testing.T) {
	good := strings.Replace(sizedCRD, "{properties:", "{type: record, properties:", 1)
	if notes := formattest.Read(t, good).Notes; len(notes) > 0 {
		t.Errorf("a sound schema has the notes %q", notes)
	}
	bad := strings.NewReplacer("integer", "Integer", "9", "'9'").Replace(sizedCRD)
	notes := strings.Join(formattest.Read(t, bad).Notes, "\n")
	for _, want := range []string{`the unknown type "Integer"`, "bounds that are not written as numbers"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q is missing from %q", want, notes)
		}
	}
}
