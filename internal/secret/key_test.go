package secret

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/drift/drift/internal/support/stream"
)

func TestAKeyOpensOnlyWhatItEncrypted(t *testing.T) {
	t.Setenv(KeyVariable, "")
	dir := t.TempDir()
	if _, err := FindKey(dir); !errors.Is(err, ErrNoKey) || !strings.Contains(err.Error(), KeyVariable) {
		t.Fatalf("with no key, got %v", err)
	}
	made, err := MakeKey(dir)
	if err != nil {
		t.Fatal(err)
	}
	plain := []byte("the recording")
	encrypted, err := made.Encrypt(plain)
	if err != nil || bytes.Contains(encrypted, plain) {
		t.Fatalf("got %q, %v", encrypted, err)
	}
	file, _ := os.ReadFile(KeyFile(dir))
	line := strings.TrimSpace(string(file))
	for text, wantError := range map[string]string{
		"":                                    "",
		line:                                  "",
		"\uFEFF" + line + "\r\n":              "",
		"# created today\r\n" + line + "\n\n": "",
		strings.ToLower(line):                 "",
		line[:len(line)-3]:                    "is damaged; set " + KeyVariable,
		"another passphrase":                  "does not open it; set " + KeyVariable,
	} {
		t.Setenv(KeyVariable, text)
		key, err := FindKey(dir)
		var got []byte
		if err == nil {
			got, err = key.Decrypt(encrypted, stream.MiB)
		}
		switch {
		case wantError == "" && !bytes.Equal(got, plain):
			t.Errorf("%q: got %q, %v", text, got, err)
		case wantError != "" && (err == nil || !strings.Contains(err.Error(), wantError)):
			t.Errorf("%q: got %v, want %q", text, err, wantError)
		}
	}
	if _, err := made.Decrypt(encrypted[:len(encrypted)-1], stream.MiB); err == nil {
		t.Error("a recording that was cut short opened")
	}
}
