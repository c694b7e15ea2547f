package model

import (
	"regexp"
	"strings"
	"sync"
)

// plumbing matches the packages outside the standard library that are never entered.
var plumbing = anyOf(
	// Terraform, its plugin SDKs, and what they are built on.
	`github\.com/hashicorp/terraform(?:$|/|-plugin|-json|-exec|-svchost|-registry|-config)`,
	`github\.com/hashicorp/(?:hcl|hil|hc-install|yamux|aws-sdk-go-base)`,
	`github\.com/hashicorp/go-(?:cty|plugin|hclog|getter|multierror|retryablehttp|version)`,
	`github\.com/(?:zclconf|mitchellh|vmihailenco|davecgh|apparentlymart|pulumi/pulumi)`+restOfPath,
	// AWS's SDKs, since each of their operations is modelled whole.
	`github\.com/aws/(?:smithy-go|aws-sdk-go)`+restOfPath,
	// Codecs, logging, validation and testing, which work by reflection or hold no response.
	`github\.com/(?:golang|gogo|google/(?:go-cmp|gnostic|go-querystring|uuid)|stretchr|sirupsen)`+restOfPath,
	`github\.com/[^/]+/[\w-]*(?:jsonpath|jsonapi|yaml|json-?iter|mapstructure|copier|backoff)`+restOfPath,
	`github\.com/(?:json-iterator|go-playground|go-jose|golang-jwt|dnaeon)`+restOfPath,
	`(?:gopkg\.in/(?:yaml|ini|validator)[.\w]*|go\.yaml\.in|go\.uber\.org)(?:/|$)`,
	// Transport and tracing.
	`(?:golang\.org/x|google\.golang\.org/(?:grpc|protobuf|genproto|appengine))(?:/|$)`,
	`(?:go\.opentelemetry\.io|go\.opencensus\.io|k8s\.io|sigs\.k8s\.io)(?:/|$)`,
)

// transparent matches the exceptions: small helpers that only pass values through, and are judged by their bodies.
var transparent = anyOf(
	`(?:slices|maps|cmp|golang\.org/x/exp/(?:slices|maps))$`,
	`k8s\.io/utils/(?:ptr|pointer)$`,
	`github\.com/aws/(?:smithy-go/ptr|aws-sdk-go(?:-v2)?/aws)$`,
)

const restOfPath = `[/\w.-]*$`

// anyOf matches a text that starts as one of the patterns does. It is compiled
// when first needed, since most runs read no source.
func anyOf(patterns ...string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`)
	})
	return func(text string) bool { return compiled().MatchString(text) }
}

// IsPlumbing reports whether a package is never entered. standard says that it is Go's own.
func IsPlumbing(path string, standard bool) bool {
	return (standard || plumbing(path)) && !transparent(path)
}
