package model

import (
	"regexp"
	"strings"
)

var (
	// AWS's SDKs are among these because each of their operations is modelled whole.
	plumbing = regexp.MustCompile(`^(?:github\.com/hashicorp/(?:terraform(?:$|/|-plugin|-json|-exec|-svchost|-registry|-config)|hcl|hil|hc-install|yamux|aws-sdk-go-base|go-(?:cty|plugin|hclog|getter|multierror|retryablehttp|version))|` +
		`github\.com/(?:zclconf|mitchellh|vmihailenco|davecgh|apparentlymart|pulumi/pulumi|aws/smithy-go|aws/aws-sdk-go|golang|gogo|google/(?:go-cmp|gnostic|go-querystring|uuid)|stretchr|sirupsen|` +
		`[^/]+/[\w-]*(?:jsonpath|jsonapi|yaml|json-?iter|mapstructure|copier|backoff)|json-iterator|go-playground|go-jose|golang-jwt|dnaeon)[/\w.-]*$|` +
		`(?:golang\.org/x|google\.golang\.org/(?:grpc|protobuf|genproto|appengine)|go\.opentelemetry\.io|go\.opencensus\.io|go\.uber\.org|gopkg\.in/(?:yaml|ini|validator)[.\w]*|go\.yaml\.in|k8s\.io|sigs\.k8s\.io)(?:/|$))`)
	transparent = regexp.MustCompile(`^(?:slices|maps|cmp|golang\.org/x/exp/(?:slices|maps)|k8s\.io/utils/(?:ptr|pointer)|github\.com/aws/(?:smithy-go/ptr|aws-sdk-go(?:-v2)?/aws))$`)
	// restOperation finds an operation's name in the declaration that holds its route, in versions 1 and 2 of AWS's SDK.
	restOperation = regexp.MustCompile(`^(\w+)Request$|_serializeOp(\w+)$`)
)

// IsPlumbing reports whether a package is never entered. standard says that it is Go's own.
// Those that only pass values through are entered, and judged by their bodies.
func IsPlumbing(path string, standard bool) bool {
	return (standard || plumbing.MatchString(path)) && !transparent.MatchString(path)
}

// HasOperations reports whether a package's functions are modelled as operations.
func HasOperations(path string) bool { return awsService.MatchString(path) }

// OperationDeclaredBy returns the operation that a function or type of such a package belongs to, or is empty.
func OperationDeclaredBy(name string) string {
	if match := restOperation.FindStringSubmatch(name); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// ServiceOf returns the service of a package in version 2 of AWS's SDK, which is named as its model is. It is empty for any other.
func ServiceOf(path string) string {
	if service, found := strings.CutPrefix(path, "github.com/aws/aws-sdk-go-v2/service/"); found {
		return service
	}
	return ""
}
