package schema

// Size limits, in bytes.
const (
	// AnnotationLimit is what kubectl apply can keep of a manifest.
	AnnotationLimit = 256 << 10
	// MessageLimit is gRPC's default, which a provider's reply must fit.
	MessageLimit = 4 << 20
	// NearMessageLimit leaves a quarter of that for the rest of the reply.
	NearMessageLimit = 3 << 20
)

// Bodies is a set of the kinds of body that drift could not decode.
type Bodies uint8

// DecodedBody is the absence of any opaque body.
const DecodedBody Bodies = 0

// The kinds of opaque body.
const (
	EmptyBody Bodies = 1 << iota
	CutBody
	HTMLBody
	XMLBody
	TextBody
	// UnrecordedBody is one that the recording left out, so it proves nothing.
	UnrecordedBody
)

var bodyNames = []string{"empty", "cut", "html", "xml", "text", "unrecorded"}

func (b Bodies) String() string { return joinFlags(uint8(b), bodyNames) }

// MarshalText writes the set as "empty|html".
func (b Bodies) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *Bodies) UnmarshalText(text []byte) error {
	flags, err := splitFlags(string(text), bodyNames)
	*b = Bodies(flags)
	return err
}
