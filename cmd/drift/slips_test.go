package main

import (
	"strings"
	"testing"
)

const sizedCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vms.acme.test
spec:
  versions:
  - {name: v1, storage: true, schema: {openAPIV3Schema: {properties: {size: {type: integer, maximum: 9}}}}}
`

func TestASlipOfTypingOrPastingIsNamed(t *testing.T) {
	vm := get("/vms/1", `{"id":1}`)
	for name, tc := range map[string]struct{ content, cause string }{
		"fenced JSON":       {"```json\n{\"id\":1}\n```\n", "Markdown code fence"},
		"fenced YAML":       {"```yaml\n" + sizedCRD + "```\n", "bad:1: this is not valid YAML: a Markdown code fence"},
		"leading comment":   {"// canary\n{\"id\":1}", "a comment comes before the JSON"},
		"inner comment":     {"{\"id\":1,\n// canary\n\"a\":2}", "bad:2: this is not valid JSON: JSON has no comments"},
		"comma in a sample": {"{\"id\":[1,\n]}", "a comma follows the last item"},
		"comma in a schema": {`{"provider_schemas":{}, }`, "a comma follows the last item"},
		"NaN":               {`{"id":NaN}`, "no NaN or Infinity"},
		"-Infinity":         {`{"provider_schemas":{},"a":-Infinity}`, "no NaN or Infinity"},
		"space in JSON":     {"{\"id\":\u00a01}", "no-break space"},
		"space in YAML":     {strings.Replace(sizedCRD, ": ", ":\u00a0", 1), "bad:1: this is not valid YAML: a no-break space"},
		"space hides kind":  {"openapi:\u00a03.0.0\n", "no-break space"},
		"tab":               {strings.Replace(sizedCRD, "  name", "\tname", 1), "bad:4: this is not valid YAML: a tab indents"},
		"number for text":   {`{"format_version":1.0,"provider_schemas":{}}`, "is a number, where the format requires text"},
		"text for a flag":   {strings.Replace(sizedCRD, "true", "canary", 1), "is text, where the format requires a boolean"},
		"text for a number": {"version: canary\ninteractions: []\n", "is text, where the format requires a whole number"},
		"log as an array":   {`[{"@level":"info","@message":"canary","@timestamp":"2026-01-05T10:00:00Z"}]`, "one entry a line"},
		"log with CR":       {strings.ReplaceAll(dumpLog(vm), "\n", "\r"), "carriage return alone"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("bad", tc.content)
			w.drift(2, "diff", "bad", "bad").says(tc.cause).hides("canary")
		})
	}
}

func TestAMistypedKeywordIsNotPassedOverInSilence(t *testing.T) {
	w := newWorkspace(t)
	w.write("good.yaml", strings.Replace(sizedCRD, "{properties:", "{type: record, properties:", 1))
	w.drift(0, "diff", "good.yaml", "good.yaml").hides("not compared")
	w.write("bad.yaml", strings.NewReplacer("integer", "Integer", "9", "'9'").Replace(sizedCRD))
	w.drift(0, "diff", "bad.yaml", "bad.yaml").says(`the unknown type "Integer"`, "bounds that are not written as numbers")
}

func TestInitNamesALockFileWithoutProviders(t *testing.T) {
	w := newWorkspace(t)
	w.write(".terraform.lock.hcl", "# A comment that never ends.\rprovider \"a/b\" {\r  version = \"1.0.0\"\r}\r")
	w.drift(0, "init").says(".terraform.lock.hcl: no provider is found in it")
}
