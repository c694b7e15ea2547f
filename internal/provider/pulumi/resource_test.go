package pulumi

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider"
)

func exported(t *testing.T, members string) (r Resource) {
	t.Helper()
	members = strings.ReplaceAll(members, "SECRET", fmt.Sprintf("%q:%q", signatureKey, secretSignature))
	text := `{"urn":"urn:pulumi:s::p::a:b:C::n","type":"a:b:C","custom":true,"id":"7",` + members + "}"
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAReadHasPlainValuesAndKnowsItsSecrets(t *testing.T) {
	call := exported(t, `"inputs":{"keys":[{SECRET,"plaintext":"{\"a\":\"one\"}"},"open"],"pin":{SECRET,"ciphertext":"x"}},
		"outputs":{"__provider":{SECRET,"plaintext":"\"code\""},"token":{SECRET,"plaintext":"\"two\""}}`).Read()
	want := provider.Stored{
		ID: "7", Inputs: []byte(`{"keys":[{"a":"one"},"open"],"pin":"[secret]"}`), State: []byte(`{"token":"two"}`),
		Private: []byte("code"), Secrets: []string{"one", "two"},
	}
	if difference := cmp.Diff(want, call.Stored) + cmp.Diff([]provider.Steps{{"pin"}}, call.Ignored); difference != "" {
		t.Error(difference)
	}
}

func TestACallIsTheRequestThatItWasMadeFrom(t *testing.T) {
	for _, m := range methods {
		call := exported(t, `"inputs":{"size":1},"outputs":{"size":2,"__provider":"code"}`).Read()
		call.Operation = m.operation
		request := requestFor(call)
		if again := requestFor(callOf(request)); !proto.Equal(request, again) {
			t.Errorf("%s: %v became %v", m.name, request, again)
		}
	}
	if call := callOf(&rpc.CreateRequest{Preview: true}); call != nil {
		t.Errorf("a preview is the call %+v", call)
	}
}

func TestProvidersOfResources(t *testing.T) {
	for name, want := range map[string]string{
		"aws::default":       "aws ",
		"aws::default_6_1_0": "aws ",
		"aws::default-west":  "aws default-west",
		"k8s::a::b":          "k8s a::b",
	} {
		r := exported(t, `"provider":"urn:pulumi:s::p::x:y:Z$pulumi:providers:`+name+`::id"`)
		if got := r.Package() + " " + r.Alias(); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestIdentify(t *testing.T) {
	for binary, want := range map[string]string{
		"bin/pulumi-resource-azure-native":                     "azure-native ",
		"plugins/resource-aws-v6.1.0-rc.1/pulumi-resource-aws": "aws 6.1.0-rc.1",
		"pulumi-resource-aws-v7.0.0.exe":                       "aws 7.0.0",
		"terraform-provider-aws":                               " ",
	} {
		name, release := Identify(binary)
		if name+" "+release != want {
			t.Errorf("%s: got %q and %q", binary, name, release)
		}
	}
}

func TestCapturedValuesStayOutOfErrorsAndWords(t *testing.T) {
	pickle := base64.StdEncoding.EncodeToString([]byte("\x80\x04\x8c\x07version\x94\x8c\x0bhunter2pass\x94"))
	for _, code := range []string{`with({ key: "hunter2pass" }) { return outs['version']; }`, pickle} {
		got := withoutCaptured("version: hunter2pass", code, []finding.Site{{Code: "outs['version']"}})
		words := wordsOfCode(code)
		if got != "version: [redacted]" || !slices.Contains(words, "version") || slices.Contains(words, "hunter2pass") {
			t.Errorf("%s: got %q and %q", code, got, words)
		}
	}
}

func FuzzResource(f *testing.F) {
	f.Add(`{"inputs":{"a":[{"b":1}]},"outputs":{"__provider":"Y29kZQ=="},"ignoreChanges":["a[0][\"b\"]","*"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var r Resource
		if json.Unmarshal([]byte(text), &r) != nil {
			return
		}
		call := r.Read()
		current := storedIn(call)
		for _, path := range call.Ignored {
			if kept := withOldAt(path, current.inputs, current.inputs); toStruct(kept.(properties)) == nil {
				t.Errorf("ignoring %q gives what no request can hold", path)
			}
		}
		wordsOfCode(string(call.Stored.Private))
	})
}
