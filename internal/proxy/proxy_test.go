package proxy

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/providertest"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/traffic"
)

func startProxy(t *testing.T, transport http.RoundTripper) *Proxy {
	t.Helper()
	authority, err := NewAuthority()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(authority.Close)
	p, err := Start(authority, transport)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// echo answers with the URL that it was asked for.
var echo = providertest.Server(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL) })

func get(t *testing.T, transport http.RoundTripper, address string) (status int, body string) {
	t.Helper()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body) // a body that is cut short is what some tests are about
	return response.StatusCode, string(data)
}

func TestOnlyAClientWithThePasswordIsServed(t *testing.T) {
	p := startProxy(t, echo)
	trusted := x509.NewCertPool()
	trusted.AddCert(p.authority.certificate)
	own, _ := url.Parse(p.environment()["HTTPS_PROXY"])
	stranger := &url.URL{Scheme: "http", Host: own.Host}
	for _, c := range []struct {
		via     *url.URL
		address string
		served  bool
	}{
		{own, "http://api.acme.test/vms?b=1;a=%2f", true},
		{own, "https://api.acme.test/vms?b=1;a=%2f", true},
		{own, "https://api.acme.test:8443/vms", true},
		{stranger, "http://api.acme.test/vms", false},
		{stranger, "https://api.acme.test/vms", false},
	} {
		transport := &http.Transport{Proxy: http.ProxyURL(c.via), TLSClientConfig: &tls.Config{RootCAs: trusted}}
		status, body := get(t, transport, c.address)
		if (body == c.address) != c.served {
			t.Errorf("%s: got %d %q; served unchanged should be %t", c.address, status, body, c.served)
		}
	}
}

func TestRerouteGivesEachEndpointAStandIn(t *testing.T) {
	const base = "https://api.acme.test/v1"
	p := startProxy(t, echo)
	for name, settings := range map[string]provider.Settings{
		"a variable":   {Env: process.Environment{"ACME_URL": base}, Endpoints: []string{"ACME_URL"}},
		"an attribute": {Config: []byte(`{"url": "` + base + `"}`), Endpoints: []string{"url"}},
		"in a block":   {Config: []byte(`{"urls": [{"vm": "` + base + `"}]}`), Endpoints: []string{"urls.vm"}},
	} {
		rerouted, err := p.Reroute(settings, "")
		if err != nil {
			t.Fatal(err)
		}
		given := string(rerouted.Config) + rerouted.Env["ACME_URL"]
		if strings.Contains(given, "acme.test") || !strings.Contains(p.Restore(given), base) {
			t.Errorf("%s: the child gets %s, which stands for %s", name, given, p.Restore(given))
		}
	}
	_, err := p.Reroute(provider.Settings{Endpoints: []string{"UNSET"}}, "")
	if err == nil || !strings.Contains(err.Error(), "UNSET, which holds no URL") {
		t.Errorf("got %v, want an error that names the variable", err)
	}
}

func TestCaptureReportsWhatTheChildGot(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	fmt.Fprint(writer, `{"a": 1}`)
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name         string
		header       http.Header
		sent, wanted string
		cut          bool
	}{
		{"a plain body", nil, `{"a": 1}`, `{"a": 1}`, false},
		{"no body", nil, "", "", false},
		{"a gzipped body", http.Header{"Content-Encoding": {"gzip"}}, zipped.String(), `{"a": 1}`, false},
		{"a body that breaks off", http.Header{"Content-Length": {"100"}}, `{"a"`, `{"a"`, true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			maps.Copy(w.Header(), c.header)
			fmt.Fprint(w, c.sent)
		}))
		var seen []traffic.Exchange
		capture := Capture{Next: &http.Transport{DisableCompression: true}}
		capture.Saw = func(e traffic.Exchange) { seen = append(seen, e) }
		_, got := get(t, capture, server.URL)
		server.Close()
		if got != c.sent {
			t.Errorf("%s: the child got %q, want %q", c.name, got, c.sent)
		}
		if len(seen) != 1 || string(seen[0].Body) != c.wanted || seen[0].Cut != c.cut {
			t.Errorf("%s: saw %+v", c.name, seen)
		}
	}
}

func TestCaptureNamesNoURLOfARequestThatFailed(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	var failure error
	capture := Capture{Next: &http.Transport{}, Failed: func(_ traffic.Request, err error) { failure = err }}
	get(t, capture, server.URL+"/?key=hunter22")
	if failure == nil || strings.Contains(failure.Error(), "hunter22") {
		t.Errorf("got %v, want an error without the query", failure)
	}
}

func TestUpstreamSendsAHostToTheLongestPatternsAddress(t *testing.T) {
	serve := func(name string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, name, " ", r.Host)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	hosts := map[string]string{"*.acme.test": serve("any"), "*.storage.acme.test": serve("storage")}
	upstream := NewUpstream(UpstreamOptions{Getenv: func(string) string { return "" }, TLS: &tls.Config{}, Hosts: hosts})
	defer upstream.Close()
	for host, want := range map[string]string{"VMs.acme.test": "any", "a.storage.acme.test": "storage"} {
		if _, got := get(t, upstream, "https://"+host); got != want+" "+host {
			t.Errorf("%s: got %q, want it at %s under its own name", host, got, want)
		}
	}
}

func TestSocketOf(t *testing.T) {
	const table = "sl local remote st tx tr retr uid timeout inode\n" +
		"0: 0100007F:1F90 0100007F:0050 06 0:0 0:0 0 0 0 0\n" +
		"1: 0100007F:0050 0100007F:1F90 01 0:0 0:0 0 0 0 11\n" +
		"2: 0100007F:1F90 0100007F:0050 01 0:0 0:0 0 0 0 22\n"
	for ports, want := range map[[2]int]string{{8080, 80}: "socket:[22]", {80, 8080}: "socket:[11]", {8080, 81}: ""} {
		if got := socketOf(strings.NewReader(table), ports[0], ports[1]); got != want {
			t.Errorf("%v: got %q, want %q", ports, got, want)
		}
	}
}
