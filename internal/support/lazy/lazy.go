// Package lazy puts off the compiling of regular expressions. drift has hundreds, of which a run needs few, and
// compiling them all would double the time that it takes to start.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern gives a regular expression, which it compiles on first use.
type Pattern func() *regexp.Regexp

// Declared has every expression, so that a test finds a bad one before a user does.
var Declared []string

// Regexp is regexp.MustCompile for a package's variable. It is not safe for concurrent use.
func Regexp(expression string) Pattern {
	Declared = append(Declared, expression)
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
