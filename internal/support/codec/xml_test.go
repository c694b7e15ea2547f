package codec

import (
	"io"
	"strings"
	"testing"
)

func TestXMLIsToldFromHTML(t *testing.T) {
	for head, want := range map[string]bool{
		`<Template><HtmlPart>a</HtmlPart></Template>`:        true,
		`<Mail><![CDATA[<html>]]></Mail>`:                    true,
		`<!-- made today --><HtmlReport/>`:                   true,
		`<?xml version="1.0"?><!-- a --><!DOCTYPE html><p/>`: false,
		`<html xmlns="http://www.w3.org/1999/xhtml">`:        false,
		`<body>Sign in</body>`:                               false,
	} {
		if IsXML([]byte(head), "") != want {
			t.Errorf("%s: not %t", head, want)
		}
	}
}

// Any text ends in an error or in balanced tokens, and a new version moves no offset.
func FuzzXML(f *testing.F) {
	f.Add(`<?xml version='1.1' encoding='UTF-8'?><a b="1"><c/>text</a>`)
	f.Fuzz(func(t *testing.T, text string) {
		IsXML([]byte(text), "")
		if read, _ := io.ReadAll(AsVersion10(strings.NewReader(text))); len(read) != len(text) {
			t.Fatalf("it became %q", read)
		}
		tokens := NewXML(strings.NewReader(text))
		for depth := 0; ; {
			token, _, err := tokens.Next()
			switch {
			case err != nil:
				return
			case token.Opens():
				depth++
			case token == Close && depth == 1:
				return
			case token == Close:
				depth--
			case depth == 0:
				t.Fatal("a value outside the document")
			}
		}
	})
}
