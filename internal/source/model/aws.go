package model

import (
	"go/types"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

var (
	awsService   = lazy.Regexp(`^github\.com/aws/aws-sdk-go(?:-v2)?/service/\w+(?:/\w+iface)?$`)
	awsOperation = lazy.Regexp(`\*[\w./-]+\.(\w+)Output\b`)
	// restOperation finds an operation's name in the declaration that holds its route, in versions 1 and 2 of the SDK.
	restOperation = lazy.Regexp(`^(\w+)Request$|_serializeOp(\w+)$`)
)

// HasOperations reports whether a package's functions are modelled as operations.
func HasOperations(path string) bool { return awsService().MatchString(path) }

// OperationOf names the operation whose output one of AWS's functions returns or calls back with, or is empty.
func OperationOf(fn *types.Func) string {
	if fn.Pkg() == nil || !HasOperations(fn.Pkg().Path()) {
		return ""
	}
	results := fn.Signature().Results().String()
	match := awsOperation().FindStringSubmatch(results + fn.Signature().Params().String())
	if match == nil || !strings.HasSuffix(results, "error)") {
		return ""
	}
	return match[1]
}

// OperationDeclaredBy returns the operation that a function or type of such a package belongs to, or is empty.
func OperationDeclaredBy(name string) string {
	if match := restOperation().FindStringSubmatch(name); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// ServiceOf returns the service of a package in version 2 of AWS's SDK, which is named as its model is. It is
// empty for any other package.
func ServiceOf(path string) string {
	if service, found := strings.CutPrefix(path, "github.com/aws/aws-sdk-go-v2/service/"); found {
		return service
	}
	return ""
}
