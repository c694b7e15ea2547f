package recording_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/mutate"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

func recordingOf(state, url, body string) *recording.Recording {
	call := providertest.Read("1")
	call.Stored.State = []byte(state)
	exchange := &traffic.Exchange{Request: traffic.Request{Method: "GET", URL: url}, Status: 200, Body: []byte(body)}
	entry := &recording.Entry{Session: &recording.Session{}, Call: call, Exchanges: []*traffic.Exchange{exchange}}
	return &recording.Recording{Sessions: []*recording.Session{entry.Session}, Entries: []*recording.Entry{entry}}
}

func TestAFileHoldsTheWholeRecording(t *testing.T) {
	t.Setenv(secret.KeyVariable, "")
	key, err := secret.MakeKey(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := recordingOf(`{"id":"1"}`, "https://api.acme.test/vms/1", `{"name": "private-name"}`)
	binary := &traffic.Exchange{Request: traffic.Request{Method: "GET", URL: "/key"}, Status: 200, Body: []byte{0xff, 0}}
	r.Entries[0].Setup = []*traffic.Exchange{binary}
	crash := mutate.Mutation{Resource: "acme_vm", Operation: finding.Read, Path: "$.name", Event: finding.NullElement}
	crash.Contract = schema.Call{Method: "GET", Route: "/vms/{id}"}.Answered(200)
	saved := recording.Saved{Recording: r, Crashes: []mutate.Mutation{crash}}

	for name, key := range map[string]*secret.Key{"encrypted": key, "clear": nil} {
		file := recording.FileName(t.TempDir(), name)
		if err := saved.Write(file, key); err != nil {
			t.Fatal(err)
		}
		read, err := recording.Read(file, func() (*secret.Key, error) { return key, nil })
		if err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(r.Exchanges(), read.Recording.Exchanges()); d != "" {
			t.Errorf("%s (-written +read):\n%s", name, d)
		}
		if !slices.Equal(read.Crashes, saved.Crashes) || len(read.Recording.Entries[0].Setup) != 1 {
			t.Errorf("%s: the crashes or the exchanges of Configure are lost", name)
		}
		text, _ := os.ReadFile(file)
		if bytes.Contains(text, []byte("private-name")) != (key == nil) {
			t.Errorf("%s: whether its answers can be read in the file is wrong", name)
		}
	}
}

func TestReadSaysWhatIsWrongWithAFile(t *testing.T) {
	for content, want := range map[string]string{
		`{"drift": "recording", "format": 99}`:                                          "upgrade drift",
		`{"drift": "snapshot", "format": 1}`:                                            "this is no recording",
		`{"drift": "recording", "format": 1, "reads": [{"setup": 2, "exchanges": []}]}`: "this is no recording",
		`{"drift": "recording", "format": 2, "encrypted": "AAAA"}`:                      "is encrypted, and there is no key",
	} {
		file := filepath.Join(t.TempDir(), "vms"+recording.Suffix)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := recording.Read(file, func() (*secret.Key, error) { return nil, secret.ErrNoKey })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestContractsHaveTheProvidersKeysAndNotTheUsers(t *testing.T) {
	plugin := &providertest.Plugin{Words: []string{"labels name"}}
	r := recordingOf(`{"id": "1", "tags": {"falcon": "x"}}`, "/vms/1", `{"name": "web", "labels": {"falcon": "x"}}`)
	r.FindPrivacy(plugin.Description())
	set, err := r.Contracts(r.Filter(recording.Plugins{r.Sessions[0]: plugin}), infer.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	contract := set.Sorted()[0]
	var keys []string
	contract.Root.Walk(func(_ schema.Path, n *schema.Node) { keys = append(keys, n.FieldNames()...) })
	if want := []string{"labels", "name"}; !slices.Equal(keys, want) {
		t.Errorf("got the keys %q, want %q", keys, want)
	}
	if !slices.Equal(contract.Resources, []string{"acme_vm"}) {
		t.Errorf("it is read by %q, want acme_vm", contract.Resources)
	}
}

func TestOnlyTheProviderThatRecordedGetsThisMachinesSettings(t *testing.T) {
	own := &providertest.Plugin{}
	r := &recording.Session{RecordedWith: own}
	r.Settings.Inherited = process.Environment{"HOME": "/home/user"}
	if r.SettingsFor(own).Inherited == nil || r.SettingsFor(&providertest.Plugin{}).Inherited != nil {
		t.Error("the home folder should go to the provider that has had it, and to no other")
	}
}
