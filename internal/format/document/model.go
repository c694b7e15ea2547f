package document

import (
	"fmt"
	"strings"

	"github.com/drift/drift/internal/schema"
)

// AnySuccess is the status of a model's answer, since generated clients take any 2xx.
const AnySuccess schema.Status = 2

// Word returns a name from a document in a form that can be part of a contract's identity.
func Word(name string) string { return strings.Join(strings.Fields(name), "") }

// NewCall returns the call that a model describes with an HTTP method and a path.
func NewCall(method, path string) (schema.Call, error) {
	words := strings.Fields(strings.TrimPrefix(path, "/"))
	call := schema.Call{Method: strings.ToUpper(method), Route: "/" + strings.Join(words, "%20")}
	if !schema.IsMethod(call.Method) {
		return call, fmt.Errorf("%.40q is no HTTP method; correct it, or get the document again", method)
	}
	return call, nil
}

// The parts of a request contract.
const (
	Query   = "query"
	Headers = "headers"
	Body    = "body"
)

// NewObject returns an object that has no fields yet.
func NewObject() *schema.Node { return &schema.Node{Facts: schema.Facts{Types: schema.Object}} }

// Wrap returns an object whose one field is n.
func Wrap(key string, n *schema.Node) *schema.Node {
	wrapper := NewObject()
	wrapper.SetChild(schema.Field(key), n)
	return wrapper
}
