package secret

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/lazy"
)

var (
	// jwt captures the parts of a token that its signature protects. Without that, they open nothing.
	jwt = lazy.Regexp(`^(eyJ[\w-]+\.[\w-]+\.)([\w-]+)$`)
	// issuerPrefix starts a token such as ghp_… or AKIA…, and some SDKs insist on it.
	issuerPrefix = lazy.Regexp(`^(?:[a-z]{2,4}[-_.]|[A-Z]{3})`)
	hexadecimal  = lazy.Regexp(`^[0-9a-fA-F-]+$`)
	alphanumeric = lazy.Regexp(`[^-_.:=]`)
)

// StandIn returns a worthless value in the form of a credential. A replay checks no signature,
// but an SDK may parse a credential, or check its length and alphabet, before it sends anything.
func StandIn(credential string) string {
	if block, _ := pem.Decode([]byte(credential)); block != nil {
		return standInPEM(block.Type)
	}
	if decoded := fromBase64(credential); strings.HasPrefix(decoded, "{") || strings.HasPrefix(decoded, "-----") {
		return base64.StdEncoding.EncodeToString([]byte(StandIn(decoded)))
	}
	if body := edit.Parse([]byte(credential)); body != nil && body.Root.Type == schema.Object {
		return standInDocument(body)
	}
	if parts := jwt().FindStringSubmatch(credential); parts != nil {
		return parts[1] + blankOut(parts[2])
	}
	if address, err := url.Parse(credential); err == nil && address.Host != "" {
		return standInURL(address)
	}
	// Only a long token can spare its first characters.
	const longToken = 20
	prefix := ""
	if len(credential) >= longToken {
		prefix = issuerPrefix().FindString(credential)
	}
	return prefix + blankOut(credential[len(prefix):])
}

func blankOut(text string) string {
	switch {
	case hexadecimal().MatchString(text):
		return alphanumeric().ReplaceAllString(text, "1")
	case text == strings.ToUpper(text):
		return alphanumeric().ReplaceAllString(text, "X")
	}
	return alphanumeric().ReplaceAllString(text, "x")
}

// standInDocument is for a file of credentials, such as a service account's. Its type says how to read the rest.
func standInDocument(body *edit.Body) string {
	var splices []edit.Splice
	body.Root.Walk(func(v *edit.Value) {
		if v.Type == schema.String && !naming.IsKind(v.Key) {
			splices = append(splices, body.Replace(v, body.Quote(StandIn(v.Text))))
		}
	})
	return string(body.With(splices...))
}

// standInURL keeps the place that a URL leads to.
func standInURL(address *url.URL) string {
	if address.User != nil {
		address.User = url.UserPassword("x", "x")
	}
	query := address.Query()
	for name := range query {
		query.Set(name, blankOut(query.Get(name)))
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// throwawayKey serves for every private key and certificate, so that any two of them make a pair.
var throwawayKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // fails only for a length that is too short
	return key
})

// standInPEM's encoders fail only for a type of key that they do not know.
func standInPEM(blockType string) string {
	key := throwawayKey()
	block := &pem.Block{Type: blockType}
	switch blockType {
	case "CERTIFICATE":
		template := &x509.Certificate{NotAfter: time.Now().AddDate(100, 0, 0)}
		block.Bytes, _ = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	case "RSA PRIVATE KEY":
		block.Bytes = x509.MarshalPKCS1PrivateKey(key)
	default:
		block.Type = "PRIVATE KEY"
		block.Bytes, _ = x509.MarshalPKCS8PrivateKey(key)
	}
	return string(pem.EncodeToMemory(block))
}
