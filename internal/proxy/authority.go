package proxy

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Authority vouches for drift to its children, for one run. Its key never
// leaves memory; only its certificate is written, to a temporary folder.
type Authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
	dir         string

	mutex  sync.Mutex
	issued map[string]*tls.Certificate
}

// NewAuthority returns an Authority, which the caller closes.
func NewAuthority() (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := newTemplate("drift, for one run")
	template.IsCA = true
	template.BasicConstraintsValid = true
	template.KeyUsage = x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	a := &Authority{key: key, issued: map[string]*tls.Certificate{}}
	a.certificate, err = x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	a.dir, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return nil, err
	}
	return a, os.WriteFile(a.file(), a.pem(), 0o600)
}

func (a *Authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// serverConfig plays a host, or whichever other name the client asks for.
func (a *Authority) serverConfig(host string) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return a.certificateFor(cmp.Or(hello.ServerName, host))
		},
	}
}

// newTemplate allows for a night of acceptance tests, and for a clock that is off.
func newTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().Add(48 * time.Hour),
	}
}

func (a *Authority) file() string { return filepath.Join(a.dir, "authority.pem") }

// Close removes the certificate.
func (a *Authority) Close() { _ = os.RemoveAll(a.dir) } // only a temporary folder would stay

func (a *Authority) certificateFor(host string) (*tls.Certificate, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if known := a.issued[host]; known != nil {
		return known, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := newTemplate("drift")
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.issued[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	return a.issued[host], nil
}
