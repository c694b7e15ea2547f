package proxy

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/disk"
)

// A client that has an authority of its own trusts no other, and drift has to meet the API in its place. So a
// certificate in a child's settings has two effects: the child gets drift's authority after it, and the
// upstream uses it, as an authority or, if its key is there too, as a client's certificate.

// pemForm is how a setting holds PEM.
type pemForm uint8

const (
	noPEM pemForm = iota
	inline
	inBase64
	inFile
)

// pemIn returns the PEM that a setting's value holds or names. dir is where a relative path starts.
func pemIn(value, dir string) ([]byte, pemForm) {
	isPEM := func(text []byte) bool { return bytes.Contains(text, []byte("-----BEGIN ")) }
	if isPEM([]byte(value)) {
		return []byte(value), inline
	}
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && isPEM(decoded) {
		return decoded, inBase64
	}
	if content := disk.ReadSmall(disk.Resolve(dir, value)); isPEM(content) {
		return content, inFile
	}
	return nil, noPEM
}

// HoldsPEM reports whether a setting's value is or names a certificate or a key.
func HoldsPEM(value, dir string) bool {
	_, form := pemIn(value, dir)
	return form != noPEM
}

// isCertificates is false for a document that only has one inside, such as a service account's file.
func isCertificates(text []byte) bool {
	return !isDocument(text) && bytes.Contains(text, []byte("-----BEGIN CERTIFICATE-----"))
}

// withAuthority returns a setting's value with drift's authority added, or as it is if it has no certificate.
// A client's own certificate gets it too, as a further link of its chain that drift never asks for.
func (p *Proxy) withAuthority(name, value, dir string) (string, error) {
	if namesAuthority(name) && value != "" && holdsCertificates(disk.Resolve(dir, value)) {
		return p.authority.dir, nil
	}
	text, form := pemIn(value, dir)
	if !isCertificates(text) {
		return value, nil
	}
	text = slices.Concat(text, []byte("\n"), p.authority.pem())
	switch form {
	case inBase64:
		return base64.StdEncoding.EncodeToString(text), nil
	case inFile:
		return p.writeFile(text)
	default:
		return string(text), nil
	}
}

// authorityWords are how a setting is named that says whom to trust, as in VAULT_CACERT or ca_cert_dir.
var authorityWords = naming.NewWordList(`ca cacert cafile capath cainfo`)

// namesAuthority is for where a value is no evidence by itself. An input of Terraform may be sent on to the API.
func namesAuthority(name string) bool {
	return authorityWords.In(name) && !strings.HasPrefix(name, "TF_VAR_")
}

func holdsCertificates(folder string) bool {
	entries, _ := os.ReadDir(folder) // none if it is no folder
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isCertificates(disk.ReadSmall(filepath.Join(folder, entry.Name())))
	})
}

// writeFile returns the name of a new file that only this user can read, which lasts until the proxy is closed.
func (p *Proxy) writeFile(content []byte) (name string, err error) {
	if p.dir == "" {
		p.dir, err = os.MkdirTemp("", "drift-")
		if err != nil {
			return "", err
		}
	}
	name = filepath.Join(p.dir, rand.Text())
	return name, os.WriteFile(name, content, 0o600)
}

// sortCertificates divides those in some settings into clients' certificates, with their keys, and authorities.
func sortCertificates(values []string, dir string) (clients []tls.Certificate, authorities [][]byte) {
	var texts [][]byte
	for _, value := range values {
		if text, form := pemIn(value, dir); form != noPEM {
			texts = append(texts, text)
		}
	}
	for _, text := range texts {
		if !isCertificates(text) {
			continue
		}
		if pair, found := withKey(text, texts); found {
			clients = append(clients, pair)
		} else {
			authorities = append(authorities, text)
		}
	}
	return clients, authorities
}

func withKey(certificate []byte, keys [][]byte) (tls.Certificate, bool) {
	for _, key := range keys {
		if pair, err := tls.X509KeyPair(certificate, key); err == nil {
			return pair, true
		}
	}
	return tls.Certificate{}, false
}
