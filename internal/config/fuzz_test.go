package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func FuzzLoad(f *testing.F) {
	for _, name := range must(filepath.Glob("../../configs/*.yaml")) {
		f.Add(must(os.ReadFile(name)))
	}
	f.Add([]byte("ignore: [{path: $.a, reason: x, until: 2027-01-01}]\n" +
		"probes: [{name: a, http: {url: 'http://h', method: POST, body: &b {a: [*b]}}}]"))
	name := filepath.Join(f.TempDir(), "drift.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		must(0, os.WriteFile(name, data, 0o600))
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.String("config", name, "")
		if _, err := Load(flags); err != nil && !strings.HasPrefix(err.Error(), name) {
			t.Errorf("the error does not start with the file: %v", err)
		}
	})
}
