package stack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/support/process"
)

func TestEachReleaseThatReadsSomethingHasAnAddress(t *testing.T) {
	var stored export
	for i, inputs := range []map[string]any{
		{"version": "5.9.0"},
		{"version": "5.10.0", "pluginDownloadURL": "https://a.test"},
		{},
		{"version": "1.0.0", "__internal": map[string]any{"name": "terraform-provider", "version": "0.8.0"}},
		{"version": "4.0.0"},
	} {
		own := pulumi.Resource{URN: fmt.Sprint("urn:pulumi:s::p::pulumi:providers:aws::", i), Type: "pulumi:providers:aws"}
		own.Inputs = inputs
		stored.resources = append(stored.resources, own, pulumi.Resource{Provider: own.URN + "::id", IsCustom: i < 4})
	}
	want := map[string]Wanted{
		"aws":                {"aws", "5.10.0", "https://a.test"},
		"aws@5.9.0":          {"aws", "5.9.0", ""},
		"terraform-provider": {"terraform-provider", "0.8.0", ""},
	}
	if difference := cmp.Diff(want, stored.plugins()); difference != "" {
		t.Error(difference)
	}
}

func TestAnInstalledPluginIsFoundByItsVersion(t *testing.T) {
	home := t.TempDir()
	for _, release := range []string{"aws-v5.9.0", "aws-v5.10.0", "aws-native-v9.0.0"} {
		dir := filepath.Join(home, "plugins", "resource-"+release)
		file := filepath.Join(dir, pulumi.BinaryPrefix+release[:strings.LastIndex(release, "-v")])
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(file, nil, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	s := Stack{Env: process.Environment{"PULUMI_HOME": home, "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true"}}
	for version, want := range map[string]string{"": "5.10.0", "5.9.0": "5.9.0", "6.0.0": ""} {
		found, err := s.Install(t.Context(), Wanted{Name: "aws", Version: version})
		if found.Release != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %+v and %v", version, found, err)
		}
	}
}
