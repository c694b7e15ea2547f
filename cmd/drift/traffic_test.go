package main

import (
	"compress/gzip"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// asClient makes the test binary a command that fetches each of its arguments, and fails at the first error.
const asClient = "RUN_AS_CLIENT"

const signedQuery = "b=%2f&a=1;2"

func runClient(urls []string) {
	for _, url := range urls {
		request := must(http.NewRequest(http.MethodGet, os.ExpandEnv(url)+"?"+signedQuery, nil))
		request.Header.Set("X-Forwarded-For", "signed")
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusOK || !json.Valid(must(io.ReadAll(response.Body))) {
			fmt.Println("output-canary")
			os.Exit(3)
		}
		_ = response.Body.Close()
	}
	os.Exit(0)
}

func (w *workspace) trafficProbe(keys string, urls ...string) {
	command := must(json.Marshal(append([]string{must(os.Executable())}, urls...)))
	w.configure("probes: [{name: calls, traffic: {command: %s, %s}}]",
		command, strings.Replace(keys, "env: {", "env: {"+asClient+": '1', ", 1))
}

// serveSecurely answers over HTTP/2 and in gzip, and only a request that is as the client made it.
func (w *workspace) serveSecurely(body *atomic.Value) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		isIntact := r.ProtoMajor == 2 && r.URL.RawQuery == signedQuery && r.Header.Get("X-Forwarded-For") == "signed"
		if !isIntact || r.Header.Get("Proxy-Authorization") != "" || r.URL.Path == "/broken" {
			rw.WriteHeader(http.StatusBadRequest)
			return
		}
		rw.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(rw)
		defer packed.Close()
		fmt.Fprint(packed, body.Load())
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	public, private, _ := ed25519.GenerateKey(nil)
	own := &x509.Certificate{DNSNames: []string{"api.cloud.test"}, IPAddresses: []net.IP{{127, 0, 0, 1}}}
	own.NotAfter = time.Now().Add(time.Hour)
	signed := must(x509.CreateCertificate(rand.Reader, own, own, public, private))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}
	server.StartTLS()
	w.Cleanup(server.Close)
	w.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	return server
}

func TestTrafficRecordsACommandsCalls(t *testing.T) {
	w := newWorkspace(t)
	var body atomic.Value
	body.Store(`{"image":{"id":1},"pad":"` + strings.Repeat("x", 3<<20) + `"}`)
	hosts := fmt.Sprintf("hosts: {api.cloud.test: %q}", w.serveSecurely(&body).URL)
	w.trafficProbe("env: {}, "+hosts, "https://api.cloud.test/vms/1")
	w.drift(2, "record").says("certificate")

	hosts = "env: {}, tls: {ca: ca.pem}, " + hosts
	w.trafficProbe(hosts, "https://api.cloud.test/vms/1")
	w.drift(0, "record")
	w.drift(0, "check", "--fail-on", "info")

	body.Store(`{"image":null,"pad":"x"}`)
	w.trafficProbe(hosts, "https://api.cloud.test/vms/1", "https://api.cloud.test/broken")
	w.drift(1, "check").says("$.image became null", "failed with exit status 3").hides("canary")
	w.trafficProbe(hosts)
	w.drift(2, "check").says("never reached drift")
}

func TestTrafficGoesThroughTheUsersOwnProxy(t *testing.T) {
	w := newWorkspace(t)
	var body atomic.Value
	body.Store(`{"id":1}`)
	server := w.serveSecurely(&body)
	proxy := w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		far := must(net.Dial("tcp", server.Listener.Addr().String()))
		defer far.Close()
		near, _, _ := http.NewResponseController(rw).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	})
	w.trafficProbe(fmt.Sprintf("env: {HTTPS_PROXY: %q, NO_PROXY: none, SSL_CERT_FILE: %q}", proxy, w.path("ca.pem")),
		"https://api.cloud.test/vms/1")
	w.drift(0, "record").says("1 contract")
}

func TestTheProxyServesOnlyItsChild(t *testing.T) {
	w := newWorkspace(t)
	api := w.serveBody(`{"id":1}`)
	w.write("child.sh", `echo "$HTTP_PROXY $API" > addresses.new && mv addresses.new addresses; while [ ! -e done ]; do sleep 0.05; done`)
	w.configure("probes: [{name: calls, traffic: {command: [sh, child.sh], env: {API: %q}, endpoints: [API]}}]", api.url)
	cmd := w.command("record")
	w.check(cmd.Start())
	eventually(t, "the child", func() bool { return w.exists("addresses") })
	addresses := strings.Fields(w.read("addresses"))
	status := func(proxy *url.URL, target string) int {
		response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Get(target)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	proxy := must(url.Parse(addresses[0]))
	equal(t, proxy.Hostname(), "127.0.0.1")
	proxy.User = nil
	equal(t, status(proxy, api.url), http.StatusProxyAuthRequired)
	if runtime.GOOS == "linux" {
		equal(t, status(nil, addresses[1]), 0)
	}
	w.write("done", "")
	_ = cmd.Wait()
	equal(t, w.exists("snapshots/calls.json"), false)
}
