package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestAuthentication(t *testing.T) {
	for name, tc := range map[string]struct {
		auth     string
		accepted func(*http.Request) bool
	}{
		"bearer": {"{bearer: '${SECRET}'}", func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer right-secret" }},
		"basic": {"{basic: {username: ann, password: '${SECRET}'}}", func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "ann" && password == "right-secret"
		}},
		"oauth2": {"{oauth2: {token_url: '${URL}/token', client_id: ann, client_secret: '${SECRET}', scopes: read}}",
			func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer issued-for-read" }},
		"sigv4": {"{sigv4: {service: ec2, region: eu-west-1, access_key_id: AKID, secret_access_key: '${SECRET}'}}", signedForAWS},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.setenv("URL", w.serve(func(rw http.ResponseWriter, r *http.Request) {
				rw.Header().Set("Content-Type", "application/json")
				switch _, secret, _ := r.BasicAuth(); {
				case r.URL.Path == "/token" && secret == "right-secret":
					fmt.Fprintf(rw, `{"access_token":"issued-for-%s","token_type":"bearer"}`, r.FormValue("scope"))
				case !tc.accepted(r):
					http.Error(rw, `{"error":"wrong-secret"}`, http.StatusUnauthorized)
				case r.URL.Path == "/old":
					http.Redirect(rw, r, "/new?a=1", http.StatusTemporaryRedirect)
				default:
					fmt.Fprint(rw, `{}`)
				}
			}))
			w.configure("probes: [{name: vm, http: {url: '${URL}/old', method: POST, body: {a: 1}, auth: %s}}]", tc.auth)
			w.setenv("SECRET", "right-secret")
			w.drift(0, "record")
			w.setenv("SECRET", "wrong-secret")
			w.drift(2, "check").says("401").hides("wrong-secret")
		})
	}
}

// signedForAWS recomputes the signature from the specification.
func signedForAWS(r *http.Request) bool {
	parts := regexp.MustCompile(`Credential=AKID/(\S+), SignedHeaders=(\S+), Signature=(\w+)`).FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil || !strings.HasSuffix(parts[1], "/eu-west-1/ec2/aws4_request") {
		return false
	}
	r.Header.Set("Host", r.Host)
	headers := ""
	for name := range strings.SplitSeq(parts[2], ";") {
		headers += name + ":" + r.Header.Get(name) + "\n"
	}
	canonical := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", r.Method, r.URL.Path, r.URL.RawQuery, headers, parts[2], sha256.Sum256(must(io.ReadAll(r.Body))))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), parts[1], sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4right-secret")
	for _, part := range append(strings.Split(parts[1], "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key) == parts[3]
}

func TestPrivateAuthorityAndClientCertificate(t *testing.T) {
	w := newWorkspace(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, `{}`) }))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	w.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	w.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))})))

	const probe = "probes: [{name: vm, http: {url: %q, tls: {%s}}}]"
	w.configure(probe, server.URL, "")
	w.drift(2, "record").says("tls.ca")
	w.configure(probe, server.URL, "ca: cert.pem")
	w.drift(2, "record")
	w.configure(probe, server.URL, "ca: cert.pem, cert: cert.pem, key: key.pem")
	w.drift(0, "record")
}

func TestCredentialsStayOnTheirOrigin(t *testing.T) {
	w := newWorkspace(t)
	elsewhere := w.serve(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another port was sent %s", r.URL) })
	home := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/redirect" {
			http.Redirect(rw, r, elsewhere, http.StatusFound)
			return
		}
		rw.Header().Set("Link", "<"+elsewhere+`>; rel="next"`)
		fmt.Fprintf(rw, `{"href":%q}`, elsewhere)
	})
	w.configure(`probes:
  - {name: redirect, http: {url: %[1]s/redirect, headers: {X-Auth-Token: t}}}
  - {name: link, http: {url: %[1]s/link, paginate: {link: true}}}
  - {name: next, http: {url: %[1]s/next, paginate: {next: $.href}}}
  - {name: chain, http: {url: %[1]s/chain, then: [{each: $, url: "{+href}"}]}}
  - {name: token, http: {url: %[1]s/, auth: {oauth2: {token_url: %[1]s/redirect, client_id: a, client_secret: b}}}}
`, home)
	equal(t, len(w.drift(2, "record", "--format", "json").says("another scheme, host or port").report().Errors), 5)
}
