package probe

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/support/stream"
)

// TLSConfig reads the files of a private authority and of a client certificate.
func (r *Runner) TLSConfig(files config.TLS) (*tls.Config, error) {
	pem := map[string][]byte{}
	for _, name := range []string{files.CA, files.Cert, files.Key} {
		if name == "" {
			continue
		}
		data, err := stream.ReadFile(r.config.Resolve(name), stream.MiB)
		if err != nil {
			return nil, err
		}
		pem[name] = data
	}
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		system, _ := x509.SystemCertPool() // nil where there is none
		settings.RootCAs = cmp.Or(system, x509.NewCertPool())
		if !settings.RootCAs.AppendCertsFromPEM(pem[files.CA]) {
			return nil, fmt.Errorf("%s holds no PEM certificate", files.CA)
		}
	}
	if files.Cert != "" {
		pair, err := tls.X509KeyPair(pem[files.Cert], pem[files.Key])
		if err != nil {
			return nil, fmt.Errorf("%s and %s are not a PEM certificate and its key: %w", files.Cert, files.Key, err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}
