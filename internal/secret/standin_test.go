package secret

import (
	"crypto/tls"
	"encoding/base64"
	"testing"
)

func TestStandIn(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for credential, want := range map[string]string{
		"hunter2!":                                "xxxxxxxx",
		"ghp_AbCdEfGh1234567890xyz":               "ghp_xxxxxxxxxxxxxxxxxxxxx",
		"AKIAQWERTYUIOP123456":                    "AKIXXXXXXXXXXXXXXXXX",
		"8f14e45f-ceea-467f-a8d5-91c2b7e3a001":    "11111111-1111-1111-1111-111111111111",
		"eyJhbGciOiJub25lIn0.eyJleHAiOjF9.c2ln":   "eyJhbGciOiJub25lIn0.eyJleHAiOjF9.xxxx",
		"postgres://ann:pw@db.example.test/x?k=v": "postgres://x:x@db.example.test/x?k=x",
		`{"type":"robot","pw":"open sesame"}`:     `{"type":"robot","pw":"xxxxxxxxxxx"}`,
		encode(`{"pw":"open"}`):                   encode(`{"pw":"xxxx"}`),
	} {
		if got := StandIn(credential); got != want {
			t.Errorf("%s became %s, want %s", credential, got, want)
		}
	}
}

func TestStandInsForACertificateAndItsKeyMakeAPair(t *testing.T) {
	block := func(kind string) string { return "-----BEGIN " + kind + "-----\nAAAA\n-----END " + kind + "-----\n" }
	for _, kind := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"} {
		if _, err := tls.X509KeyPair([]byte(StandIn(block("CERTIFICATE"))), []byte(StandIn(block(kind)))); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
