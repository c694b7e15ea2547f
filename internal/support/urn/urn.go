// Package urn reads the names that Pulumi gives its resources: urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME.
package urn

import (
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// URN is a resource's name, in its parts.
type URN struct {
	Stack, Project string
	// Parents has the types of the components around the resource, each followed by a "$".
	Parents string
	Type    string
	Name    string
}

// Parse reports false for any other text, such as a Terraform address.
func Parse(text string) (URN, bool) {
	rest, isURN := strings.CutPrefix(text, "urn:pulumi:")
	parts := strings.SplitN(rest, "::", 4) // a name may have "::" in it
	if !isURN || len(parts) < 4 {
		return URN{}, false
	}
	own := strings.LastIndexByte(parts[2], '$') + 1
	return URN{Stack: parts[0], Project: parts[1], Parents: parts[2][:own], Type: parts[2][own:], Name: parts[3]}, true
}

// dynamicType captures the name that a dynamic provider's author gave its type.
var dynamicType = lazy.Regexp(`^pulumi-\w+:dynamic(?:/[^:]*)?:(.+)$`)

// IsDynamic reports whether a type's provider is part of the program.
func IsDynamic(token string) bool { return dynamicType().MatchString(token) }

// IsShared reports whether a type is the one that all dynamic providers have whose authors named none.
func IsShared(token string) bool {
	match := dynamicType().FindStringSubmatch(token)
	return match != nil && match[1] == "Resource"
}

var token = lazy.Regexp(`^[\w-]+:[^:\s]+:[^:\s]+$`)

// IsToken reports whether a type is named as Pulumi's are: PACKAGE:MODULE:NAME.
func IsToken(name string) bool { return token().MatchString(name) }
