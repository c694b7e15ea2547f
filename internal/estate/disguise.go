package estate

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/drift/drift/internal/edit"
	"github.com/drift/drift/internal/plugin"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// disguise gives each secret one stand-in, wherever it appears, so that state,
// requests and responses still agree with each other.
type disguise struct {
	// whole has every secret. One that is too short to be told from other text is replaced only as a whole value.
	whole  map[string]string
	within *strings.Replacer
}

func newDisguise(secrets []string) disguise {
	const shortestWithin = 6
	d := disguise{whole: map[string]string{}}
	var pairs []string
	for i, secret := range slices.SortedStableFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		standIn := fmt.Sprintf("redacted-%d-value", i+1)
		if schema.FormatOf(secret, true) == schema.IntegerText {
			standIn = fmt.Sprint(1000001 + i) // it may be parsed
		}
		if d.whole[secret] = standIn; len(secret) >= shortestWithin {
			for _, spell := range []func(string) string{strings.Clone, url.QueryEscape, url.PathEscape, inBase64} {
				pairs = append(pairs, spell(secret), spell(standIn))
			}
		}
	}
	d.within = strings.NewReplacer(pairs...)
	return d
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (d disguise) text(text string) string {
	if standIn, isSecret := d.whole[text]; isSecret {
		return standIn
	}
	if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return string(d.document([]byte(text)))
	}
	return d.within.Replace(text)
}

// document replaces the strings of JSON or XML, however they are escaped, and then what is left in keys or other text.
func (d disguise) document(data []byte) []byte {
	if body := edit.Parse(data); body != nil {
		var splices []edit.Splice
		body.Root.Walk(func(v *edit.Value) {
			if v.Type != schema.String {
				return
			}
			if text := d.text(v.Text); text != v.Text {
				splices = append(splices, body.Replace(v, body.Quote(text)))
			}
		})
		data = body.With(splices...)
	}
	if len(data) == 0 {
		return nil
	}
	return []byte(d.within.Replace(string(data)))
}

func (d disguise) header(header http.Header, keep func(name string) bool) http.Header {
	kept := http.Header{}
	for name, values := range header {
		for _, value := range values {
			if keep(name) {
				kept.Add(name, d.within.Replace(value))
			}
		}
	}
	return kept
}

func (d disguise) values(all map[string]string) map[string]string {
	all = maps.Clone(all)
	for key, value := range all {
		all[key] = d.text(value)
	}
	return all
}

// Disguised returns the reads that succeeded, with each secret replaced. It also takes along the
// inherited variables that the provider is likely to need, so that it replays where they are not set.
func (r *Recording) Disguised(p *Program) *Recording {
	d := newDisguise(r.Secrets)
	env, prefix := map[string]string{}, strings.ToUpper(plugin.TypeOf(p.declared))+"_"
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, prefix) || r.sends(value) {
			env[name] = value
		}
	}
	maps.Copy(env, r.Env)
	for name, value := range env {
		if _, known := d.whole[value]; !known && schema.LooksSecret(name) {
			env[name] = "redacted"
		}
	}
	copied := &Recording{Settings: Settings{Config: d.document(r.Config), Env: d.values(env), Endpoints: r.Endpoints}}
	for _, read := range r.Reads {
		if read.Unchecked() != nil {
			continue
		}
		subject := *read.Subject
		subject.State, subject.Config, subject.Private = d.document(subject.State), d.document(subject.Config), d.document(subject.Private)
		subject.Address, subject.ImportID, subject.Flat = d.within.Replace(subject.Address), d.text(subject.ImportID), d.values(subject.Flat)
		kept := &Read{Subject: &subject, Setup: read.Setup}
		for _, e := range read.Exchanges {
			kept.Exchanges = append(kept.Exchanges, &traffic.Exchange{
				Request: traffic.Request{Method: e.Method, URL: d.within.Replace(e.URL), RequestHeader: d.header(e.RequestHeader, traffic.UsesHeader), RequestBody: string(d.document([]byte(e.RequestBody)))},
				Status:  e.Status, Body: d.document(e.Body),
				ResponseHeader: d.header(e.ResponseHeader, func(name string) bool { return !schema.LooksSecret(name) && name != "Date" }),
			})
		}
		copied.Reads = append(copied.Reads, kept)
	}
	return copied
}

// sends reports whether a secret is in the header of some request.
func (r *Recording) sends(value string) bool {
	if !slices.Contains(r.Secrets, value) {
		return false
	}
	return slices.ContainsFunc(r.Reads, func(read *Read) bool {
		return slices.ContainsFunc(read.Exchanges, func(e *traffic.Exchange) bool { return strings.Contains(fmt.Sprint(e.RequestHeader), value) })
	})
}
