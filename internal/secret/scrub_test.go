package secret

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"strings"
	"testing"
)

// vocabularyOf stands for a provider whose executable has these constants.
func vocabularyOf(constants ...string) *Vocabulary {
	return NewVocabulary(os.DevNull, "marker").Declaring(append(constants, "marker"))
}

func TestScrubKeepsTheProvidersOwnWords(t *testing.T) {
	own := vocabularyOf("Failed to morph manifest to OAPI type", "its phase is %s", "status %d: %s", "debian", "user %q")
	values := []string{"Failed", "type", "The manifest failed to apply", "debian", "10.1.2.3"}
	for said, want := range map[string]string{
		"Failed to morph manifest to OAPI type": "Failed to morph manifest to OAPI type",
		"its phase is Failed":                   "its phase is [redacted]",
		"status 403: debian":                    "status 403: [redacted]",
		"status 403: 10.1.2.3":                  "status 403: [redacted]",
		`user "never heard of"`:                 `user "[redacted]"`,
		"status 4402020202":                     "status [redacted]",
		"status\n\t\x1b403":                     "status 403",
	} {
		if got := Scrub(said, values, own); got != want {
			t.Errorf("%q became %q, want %q", said, got, want)
		}
	}
}

func TestScrubCatchesEverySpelling(t *testing.T) {
	const value = "horse <battery> & \"staple\"\nmüsli/9?"
	inJSON, _ := json.Marshal(value)
	twice, _ := json.Marshal(string(inJSON))
	spellings := map[string]string{
		"plain":     value,
		"quoted":    fmt.Sprintf("%q", value),
		"in ASCII":  fmt.Sprintf("%+q", value),
		"JSON":      string(inJSON),
		"JSON in a": fmt.Sprintf("%q", twice),
		"a query":   url.QueryEscape(value),
		"a path":    url.PathEscape(value),
		"HTML":      html.EscapeString(value),
		"capitals":  strings.ToUpper(value),
		"base64":    base64.StdEncoding.EncodeToString([]byte("user:" + value)),
		"hex":       hex.EncodeToString([]byte(value)),
		"bytes":     fmt.Sprintf("%d", []byte(value)),
	}
	vocabularies := map[string]*Vocabulary{
		"an executable": vocabularyOf("cannot use %s here", "horse", "battery", "staple"),
		"a script":      NewVocabulary(os.DevNull, "marker"),
	}
	for kind, own := range vocabularies {
		for name, spelling := range spellings {
			got := Scrub("cannot use "+spelling+" here", []string{value}, own)
			left := strings.Trim(strings.TrimSuffix(strings.TrimPrefix(got, "cannot use "), " here"), `"?[]=`)
			if left != "redacted" {
				t.Errorf("%s, %s: got %q", kind, name, got)
			}
		}
	}
}

func TestVocabularyReadsAnExecutablesConstants(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	own := NewVocabulary(self, KeyVariable).Declaring([]string{strings.Repeat("zq", 3)})
	madeUp := strings.Repeat("qj", 4)
	words := []string{"Nil Pointer", "ok", strings.Repeat("zq", 3), madeUp}
	own.LookUp(words)
	for _, word := range words {
		if got := own.Has(word); got != (word != madeUp) {
			t.Errorf("Has(%q) = %t", word, got)
		}
	}
	if !own.Complete() || NewVocabulary(self, madeUp).Has("nil pointer") {
		t.Error("an executable counts if, and only if, it has the marker")
	}
}
