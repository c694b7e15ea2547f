package jsonschema

import (
	"bytes"
	"net/url"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

// ResolveFile returns the document that file names from within base, which is "" for the first document.
func ResolveFile(base, file string) string {
	address, err := url.Parse(base)
	switch {
	case file == "":
		return base
	case err == nil && address.IsAbs():
		if resolved, err := address.Parse(file); err == nil {
			return resolved.String()
		}
	case !strings.Contains(file, "://") && !path.IsAbs(file):
		return path.Join(path.Dir(base), file)
	}
	return file
}

// WithoutCredentials is how a message or a snapshot names a document.
func WithoutCredentials(file string) string {
	address, err := url.Parse(file)
	if err != nil || !address.IsAbs() {
		return file
	}
	address.User = nil
	address.RawQuery = ""
	return address.String()
}

var fileName = lazy.Regexp(`(?i)^[^\s#]+\.(?:json|ya?ml)(?:#|$)`)

// NamesFile reports whether text that is no $ref, such as a discriminator's mapping, leads to a file.
func NamesFile(text string) bool { return fileName().MatchString(text) }

// Parts lists the files that a document refers to at any remove, by their paths from its folder.
// It includes those that no reader opens, such as parameters and examples, and those that are missing.
func Parts(root jsontext.Value, open document.Opener) (parts []string) {
	listed := map[string]bool{"": true}
	add := func(value jsontext.Value, base string) {
		for _, reference := range referencesIn(value) {
			file, _, _ := strings.Cut(reference, "#")
			file = ResolveFile(base, file)
			isLocal := !strings.Contains(file, "://") && !path.IsAbs(file)
			if isLocal && !listed[file] && len(parts) < document.MaxParts {
				listed[file] = true
				parts = append(parts, file)
			}
		}
	}
	add(root, "")
	for i := 0; i < len(parts); i++ {
		if value, err := open.JSON(parts[i]); err == nil {
			add(value, parts[i])
		}
	}
	return parts
}

func referencesIn(value jsontext.Value) (references []string) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), stream.Lenient...)
	previous := ""
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return references
		}
		text := token.String()
		if token.Kind() == '"' && (previous == "$ref" || NamesFile(text)) {
			references = append(references, text)
		}
		previous = text
	}
}
