package probe_test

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
	"sync/atomic"
	"testing"
)

func TestAuthentication(t *testing.T) {
	hasBearer := func(token string) func(*http.Request) bool {
		return func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+token }
	}
	for name, tc := range map[string]struct {
		auth     string
		accepted func(*http.Request) bool
	}{
		"bearer": {"{bearer: SECRET}", hasBearer("right-secret")},
		"basic": {"{basic: {username: ann, password: SECRET}}", func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "ann" && password == "right-secret"
		}},
		"oauth2": {
			"{oauth2: {token_url: URL/token, client_id: ann, client_secret: SECRET, scopes: read}}",
			hasBearer("issued-for-read"),
		},
		"sigv4": {
			"{sigv4: {service: ec2, region: eu-west-1, access_key_id: AKID, secret_access_key: SECRET}}",
			signedForAWS,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFolder(t)
			url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
				rw.Header().Set("Content-Type", "application/json")
				_, secret, _ := r.BasicAuth()
				switch {
				case r.URL.Path == "/token" && secret == "right-secret":
					fmt.Fprintf(rw, `{"access_token":"issued-for-%s","token_type":"bearer"}`, r.FormValue("scope"))
				case !tc.accepted(r):
					http.Error(rw, `{"error":"wrong-canary"}`, http.StatusUnauthorized)
				case r.URL.Path == "/old":
					http.Redirect(rw, r, "/new?a=1", http.StatusTemporaryRedirect)
				default:
					fmt.Fprint(rw, `{}`)
				}
			})
			configure := func(secret string) {
				auth := strings.NewReplacer("URL", url, "SECRET", secret).Replace(tc.auth)
				w.configure("probes: [{name: vm, http: {url: %s/old, method: POST, body: {a: 1}, auth: %s}}]", url, auth)
			}
			configure("right-secret")
			w.record()
			configure("wrong-canary")
			w.check().fails().says("401")
		})
	}
}

// signedForAWS recomputes the signature from the specification.
func signedForAWS(r *http.Request) bool {
	pattern := regexp.MustCompile(`Credential=AKID/(\S+), SignedHeaders=(\S+), Signature=(\w+)`)
	parts := pattern.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil || !strings.HasSuffix(parts[1], "/eu-west-1/ec2/aws4_request") {
		return false
	}
	r.Header.Set("Host", r.Host)
	headers := ""
	for name := range strings.SplitSeq(parts[2], ";") {
		headers += name + ":" + r.Header.Get(name) + "\n"
	}
	bodyHash := sha256.Sum256(must(io.ReadAll(r.Body)))
	canonical := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", r.Method, r.URL.Path, r.URL.RawQuery, headers, parts[2], bodyHash)
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x",
		r.Header.Get("X-Amz-Date"), parts[1], sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4right-secret")
	for _, part := range append(strings.Split(parts[1], "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key) == parts[3]
}

func TestPrivateAuthorityAndClientCertificate(t *testing.T) {
	w := newFolder(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(rw, `{}`)
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	w.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	key := must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))
	w.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))

	const probe = "probes: [{name: vm, http: {url: %q, tls: {%s}}}]"
	w.configure(probe, server.URL, "")
	w.check().fails().says("tls.ca")
	w.configure(probe, server.URL, "ca: cert.pem")
	w.check().fails()
	w.configure(probe, server.URL, "ca: cert.pem, cert: cert.pem, key: key.pem")
	w.record()
}

func TestCredentialsStayOnTheirOrigin(t *testing.T) {
	w := newFolder(t)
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
	equal(t, w.check().says("another scheme, host or port").errors, 5)
}

func TestS3IsSentThePathThatWasSigned(t *testing.T) {
	w := newFolder(t)
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		equal(t, r.RequestURI, "/bucket/dt%3D1/a%20b%2Bc~.json?prefix=a%20b")
		fmt.Fprint(rw, `{}`)
	})
	w.configure(`probes: [{name: p, http: {url: "%s/bucket/dt=1/a b+c~.json", query: {prefix: a b}, auth: {sigv4: {service: s3, region: r, access_key_id: k, secret_access_key: s}}}}]`, url)
	w.record()
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	w := newFolder(t)
	var issued atomic.Int64
	url := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token":
			fmt.Fprintf(rw, `{"access_token":"t%d"}`, issued.Add(1))
		case r.Header.Get("Authorization") == "Bearer t2":
			fmt.Fprint(rw, `{}`)
		default:
			rw.WriteHeader(http.StatusUnauthorized)
		}
	})
	const probe = "probes: [{name: p, retries: %d, http: {url: %s, " +
		"auth: {oauth2: {token_url: %[2]s/token, client_id: a, client_secret: b}}}}]"
	w.configure(probe, 0, url)
	w.record()
	w.configure(probe, 3, url)
	w.check().fails().says("401")
	equal(t, issued.Load(), 4)
}
