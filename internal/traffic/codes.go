package traffic

import (
	"slices"
	"strconv"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/schema/naming"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/lazy"
)

var (
	// codeWords make up the keys under which an error names its kind, such as __type and errorCode.
	codeWords = naming.NewWordList(`error err errno exception code type reason status`)
	// codeText matches 1002, E0000007, not_found, InvalidVpcID.NotFound and com.acme#NoSuchKey.
	codeText = lazy.Regexp(`^(?:[A-Z]{0,4}-?\d{1,7}|[A-Za-z]+\d{0,3}(?:[-_.:#][A-Za-z]+\d{0,3}){0,9})$`)
)

// noteCodes notes how an error names its kind. A snapshot keeps these words, so each must be the API's own.
func (a answer) noteCodes(options infer.Options) {
	if options.NoEnums || a.body() == nil {
		return
	}
	for object := range a.body().places {
		if slices.ContainsFunc(object.keys, secret.LooksSecret) {
			continue
		}
		for _, member := range object.children {
			if code := a.codeIn(member, options); code != "" {
				keys := a.below(a.below(nil, object.keys...), member.key)
				a.note(outcomeKey{kind: schema.GaveCode, keys: keys, code: code}, schema.GaveCode, keys)
			}
		}
	}
}

// codeIn returns the code that a member of an error holds, or "".
func (a answer) codeIn(member *value, options infer.Options) string {
	code := member.text
	isCodeKey := codeWords.Ends(member.key) && codeWords.Covers(member.key)
	if !isCodeKey || len(code) > infer.LongestWord || !codeText().MatchString(code) {
		return ""
	}
	isNumber := strings.Trim(code, "-0123456789") == ""
	repeatsRequest := !isNumber && strings.Contains(a.URL+" "+a.RequestBody, code)
	repeatsStatus := code == strconv.Itoa(a.Status)
	switch {
	case repeatsRequest || repeatsStatus || options.HoldsSecret(code) || naming.LooksGenerated(code):
		return ""
	case options.IsUsers != nil && options.IsUsers(code):
		return infer.Withheld
	}
	return code
}
