package proxy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

func TestARequestAsksForAnAnswerThatCanBeInspected(t *testing.T) {
	for _, c := range []struct{ method, name, value, signed, want string }{
		{"GET", "Accept", "application/vnd.kubernetes.protobuf,application/json", "", "application/json"},
		{"GET", "Accept", "application/json, application/cbor", "", "application/json, application/cbor"},
		{"GET", "Accept", "application/xml, application/json", "", "application/xml, application/json"},
		{"GET", "Accept", "application/protobuf", "", "application/protobuf"},
		{"GET", "Accept-Encoding", "br, gzip", "", "gzip"},
		{"GET", "Accept-Encoding", "br, gzip", "SignedHeaders=accept-encoding;host", "br, gzip"},
		{"GET", "If-None-Match", `"1"`, "", ""},
		{"GET", "If-None-Match", `"1"`, "SignedHeaders=host;if-none-match, Signature=0", `"1"`},
		{"PUT", "If-None-Match", "*", "", "*"},
	} {
		r := &http.Request{Method: c.method, Header: http.Header{c.name: {c.value}, "Authorization": {c.signed}}}
		askForReadableAnswer(r)
		if got := r.Header.Get(c.name); got != c.want {
			t.Errorf("%s with %s: %s: got %q, want %q", c.method, c.name, c.value, got, c.want)
		}
	}
}

func TestLinksLeadToTheStandInHoweverABodyArrives(t *testing.T) {
	all := standIns{{origin: "https://127.0.0.1:4711", original: "https://api.test"}}
	for body, want := range map[string]string{
		`{"next": "https://api.test/vms?page=2"}`:                               `{"next": "https://127.0.0.1:4711/vms?page=2"}`,
		`["https:\/\/api.test\/a", "https://api.test"]`:                         `["https:\/\/127.0.0.1:4711\/a", "https://127.0.0.1:4711"]`,
		`["https://api.test.example", "https://api.test:8443", "https://api.te`: "",
		"binary https://api.test/":                                              "",
	} {
		want = cmp.Or(want, body)
		for _, length := range []int64{int64(len(body)), -1} {
			response := &http.Response{
				Request: &http.Request{}, Header: http.Header{"Location": {"https://api.test/a"}},
				ContentLength: length, Body: io.NopCloser(iotest.OneByteReader(strings.NewReader(body))),
			}
			if err := all.leadLinksBack(response); err != nil {
				t.Fatal(err)
			}
			got, err := io.ReadAll(response.Body)
			if err != nil || string(got) != want || length > 0 && response.ContentLength != int64(len(want)) {
				t.Errorf("with the length %d: got %s and %v, want %s", length, got, err, want)
			}
			if got := response.Header.Get("Location"); got != "https://127.0.0.1:4711/a" {
				t.Errorf("the Location is %s", got)
			}
		}
	}
}

func TestAnAnswerIsWholeThoughItsReaderStopsEarly(t *testing.T) {
	stopped := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"a": 1}`)
		w.(http.Flusher).Flush()
		<-stopped
		fmt.Fprint(w, "\n")
	}))
	defer server.Close()
	var seen traffic.Exchange
	capture := Capture{Next: &http.Transport{}, Saw: func(e traffic.Exchange) { seen = e }}
	ctx, cancel := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
	response, err := capture.RoundTrip(request)
	cancel()
	close(stopped)
	if err != nil {
		t.Fatal(err)
	}
	if err := response.Body.Close(); err != nil || seen.Unrecorded || string(seen.Body) != "{\"a\": 1}\n" {
		t.Errorf("saw %+v and %v, want the whole body", seen, err)
	}
}

func TestAChildsOwnAuthorityGetsDriftsAdded(t *testing.T) {
	p := startProxy(t, echo)
	own := string(startProxy(t, echo).authority.pem())
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), []byte(own), 0o600); err != nil {
		t.Fatal(err)
	}
	env := process.Environment{"INLINE": own, "ENCODED": base64.StdEncoding.EncodeToString([]byte(own)), "FILE": "ca.pem"}
	untouched := process.Environment{"FIXTURE": own, "TF_VAR_ca": own, "ACME_CA_DIR": ""}
	inherited := untouched.With(process.Environment{"ACME_CACERT": own})
	rerouted, err := p.Reroute(provider.Settings{Env: env, Inherited: inherited}, dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range env.With(process.Environment{"ACME_CACERT": own}) {
		_, form := pemIn(value, dir)
		text, newForm := pemIn(rerouted.Env[name], dir)
		if newForm != form || !bytes.Contains(text, []byte(own)) || !bytes.Contains(text, p.authority.pem()) {
			t.Errorf("%s should hold both authorities, in the form that it had", name)
		}
	}
	if unchanged, _ := os.ReadFile(filepath.Join(dir, "ca.pem")); string(unchanged) != own {
		t.Error("the user's own file was changed")
	}
	for name, value := range untouched {
		if rerouted.Env[name] != value {
			t.Errorf("%s was changed, though it names no authority", name)
		}
	}
}

func TestTheUpstreamUsesTheCertificatesInTheChildsSettings(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, len(r.TLS.PeerCertificates))
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	client, err := startProxy(t, echo).authority.certificateFor("client.test")
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalECPrivateKey(client.PrivateKey.(*ecdsa.PrivateKey))
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	noVariable := func(string) string { return "" }
	upstream := NewUpstream(UpstreamOptions{Getenv: noVariable, TLS: &tls.Config{}, Settings: []string{
		encode("CERTIFICATE", client.Certificate[0]), encode("CERTIFICATE", server.Certificate().Raw),
		encode("EC PRIVATE KEY", key),
	}})
	defer upstream.Close()
	if status, body := get(t, upstream, server.URL); body != "1" {
		t.Errorf("got %d %q, want the server to have seen the client's certificate", status, body)
	}
}

func TestLoopbackEndpoints(t *testing.T) {
	config := `{"host": "https://127.0.0.1:6443", "api": "https://api.test", "proxy_url": "http://localhost:3128",
		"endpoints": [{"s3": "http://localhost:5000"}], "hosts": ["http://localhost:1"]}`
	want := []string{"host", "endpoints.s3"}
	if got := LoopbackEndpoints([]byte(config)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
