package vcr

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/traffic"
)

// agree holds the thinned reading of a cassette against the parser's own.
func agree(t *testing.T, data []byte) {
	t.Helper()
	whole, err := parse(data, nil)
	if err != nil {
		t.Skip("the parser refuses it:", err)
	}
	thinned, err := parse(thin(data))
	asText := cmp.Transformer("text", func(b []byte) string { return string(b) })
	if difference := cmp.Diff(whole, thinned, unusedHeaders, asText); err != nil || difference != "" {
		t.Errorf("%v\n%.2000s", err, difference)
	}
}

// FuzzThin writes any body and header in each of YAML's styles and layouts.
func FuzzThin(f *testing.F) {
	styles := []yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle}
	long := strings.Repeat("long words ", 30)
	for _, text := range []string{`{"it's": 1}`, "a\n\n  code: 7\n- b\n", " x \n# y", "'", "", long} {
		for style := range uint8(8) {
			f.Add(text, style)
		}
	}
	f.Fuzz(func(t *testing.T, text string, style uint8) {
		if strings.ContainsAny(text, "\u0085\u2028\u2029") {
			t.Skip("the parser takes these for line breaks, where thin keeps them")
		}
		scalar := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: styles[style%4]}
		header := map[string]any{"Other": []any{scalar}, "Sunset": []any{scalar}}
		part := map[string]any{"body": scalar, "code": 200, "form": scalar, "headers": header, "url": scalar}
		var out strings.Builder
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if style&4 != 0 {
			encoder.CompactSeqIndent()
		}
		interactions := []any{map[string]any{"request": part, "response": part}}
		if encoder.Encode(map[string]any{"interactions": interactions, "version": 2}) == nil {
			agree(t, []byte(out.String()))
		}
	})
}

func TestCorpusThinnedCassettesReadTheSame(t *testing.T) {
	root := os.Getenv("DRIFT_CORPUS")
	if root == "" {
		t.Skip("DRIFT_CORPUS is not set")
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join("../../..", root)
	}
	names, _ := filepath.Glob(filepath.Join(root, "scaleway", "*", "*.yaml"))
	if len(names) == 0 {
		t.Fatal("the corpus has no cassettes")
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		agree(t, data)
	}
}

// unusedHeaders are those that thin drops.
var unusedHeaders = cmp.Transformer("used", func(all headers) map[string][]string {
	used := map[string][]string{}
	for name, values := range all {
		if traffic.UsesHeader(name) {
			used[name] = values
		}
	}
	return used
})
