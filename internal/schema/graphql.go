package schema

import "strings"

// Query is a GraphQL document that a provider sends.
type Query struct {
	Text string
	// Call is the request that held it, and is zero for one that was found in a file.
	Call Call
}

// Queries maps each query to the file that it is from, if any.
type Queries map[Query]string

// ArgumentKey returns the key under which a GraphQL type has an argument, beside its field.
func ArgumentKey(field, argument string) string { return field + "(" + argument + ":)" }

// FieldOfArgument undoes ArgumentKey; ok is false for any other key.
func FieldOfArgument(key string) (field string, ok bool) {
	field, _, ok = strings.Cut(key, "(")
	return field, ok
}
