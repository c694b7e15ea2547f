// Package model is all that source analysis knows of libraries. It takes the path of
// a package or a function, and says whether that is ever entered and what it does.
// It goes by names alone. A function that is neither entered nor has a row here is
// unmodelled, and whatever it is given escapes.
package model

// Effect is what a function does with its arguments, of which a receiver is the first.
type Effect uint8

// The effects.
const (
	Unmodelled Effect = iota

	// Logs takes any value, and nothing comes of it.
	Logs
	// MakesError is Logs, with a result that is never nil.
	MakesError
	// Exits does not return.
	Exits
	// Sets puts a value in state, or writes it out. It takes nil.
	Sets
	// Converts is Sets by reflection, which hides what becomes of a struct's fields.
	Converts
	// Configures returns what the user wrote, which no API sent.
	Configures

	// Computes returns a function of its arguments, and takes any value of them.
	Computes
	// Trims is Computes, where the result is much the same text as the first argument.
	Trims
	// Formats is Sprintf.
	Formats
	// JoinsPath puts slashes between its arguments.
	JoinsPath
	// Recognises is Computes, and is true only of a string that is not empty.
	Recognises
	// Splits cuts a string into at least one piece.
	Splits
	// Matches returns a list that is empty unless a string has the form that it looks for.
	Matches
	// Parses fails on a string that is not of its form.
	Parses
	// MustParse panics there.
	MustParse

	// Wraps returns a reader, decoder or copy of its arguments.
	Wraps
	// CopiesInto writes its other arguments into the first.
	CopiesInto
	// Sends builds or makes a request, of which its arguments become a part.
	Sends
	// Fetches is Sends, and returns a response that is not yet decoded.
	Fetches
	// Operates is one call of an API, which returns its decoded response.
	Operates
	// Decodes fills its last argument from the others.
	Decodes
	// DecodesAsConfigured fills the Result of its receiver's configuration.
	DecodesAsConfigured
	// Encodes returns the bytes that would decode into its argument.
	Encodes
	// RejectsUnknownKeys makes a decoder strict.
	RejectsUnknownKeys
	// Queries looks a JSONPath up in a document.
	Queries

	// Waits calls the function that its receiver holds, and returns its result.
	Waits
	// BuildsSet calls a hash function on each element.
	BuildsSet

	// GetsRawValue returns a raw configuration, plan or state, which a host such as Pulumi's bridge may leave null.
	GetsRawValue
	// TestsNull tests a raw value.
	TestsNull
	// GetsAttribute panics on a raw value that is null.
	GetsAttribute
)

// Codec is a way of decoding a response into Go values.
type Codec uint8

// The codecs. Each is a bit, since a client may choose among several.
const (
	JSON Codec = 1 << iota
	XML
	JSONAPI
	Mapstructure
	ProtoJSON
	// Smithy is AWS's SDKs, which speak both JSON and XML.
	Smithy

	// Tagged is every codec that goes by struct tags.
	Tagged = JSON | XML | JSONAPI | Mapstructure | ProtoJSON
)

// Model is what is known of one function.
type Model struct {
	Effect Effect
	Codec  Codec
}
