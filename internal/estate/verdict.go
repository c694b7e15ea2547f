package estate

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/provider/terraform"
	"github.com/drift/drift/internal/secret"
)

// decodeFailure matches how the decoders of Go and of the SDKs word their errors.
var decodeFailure = regexp.MustCompile(`(?i)unmarshal|deserializ|decod(e|ing)|unconvertible|invalid character|unexpected end of JSON`)

// Impact says how a read failed, and is empty if it did not.
func (o Outcome) Impact() finding.Impact {
	switch crash := o.Crash(); {
	case o.State != nil:
		return ""
	case o.Err == nil:
		return finding.Vanishes
	case crash != nil && crash.Panic != "":
		return finding.Panic
	case crash != nil && crash.TimedOut:
		return finding.Hang
	case decodeFailure.MatchString(o.Err.Error()):
		return finding.DecodeError
	}
	return finding.ReadError
}

// Sites returns the lines of a panic, or nil.
func (p *Program) Sites(o Outcome, subject *Subject) (sites []finding.Site) {
	if o.Impact() != finding.Panic {
		return nil
	}
	for i, frame := range p.module.Blame(o.Crash().Stack) {
		site := finding.Site{File: frame.File, Line: frame.Line, Function: frame.Function, Readers: finding.Readers{subject.Kind()}, InSDK: i > 0}
		if p.Source != "" && !site.InSDK {
			text, _ := os.ReadFile(filepath.Join(p.Source, frame.File)) // without it, the site only lacks its code
			site.Quote(strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"))
		}
		sites = append(sites, site)
	}
	return sites
}

// runtimeFault matches the panics that Go itself words, which hold types and lengths but no value.
var runtimeFault = regexp.MustCompile(`^panic: (?:runtime error: |interface conversion: |assignment to entry in nil map)`)

// Explain says what went wrong, in the provider's own words and without a value. read may be nil.
func (p *Program) Explain(err error, r *Recording, read *Read) string {
	scrub := func(said string) string { return secret.Scrub(said, r.valuesOf(read), p.Vocabulary()) }
	crash := Outcome{Err: err}.Crash()
	switch {
	case crash == nil:
		if refusal, refused := errors.AsType[terraform.Refusal](err); refused {
			return strings.Replace(err.Error(), string(refusal), scrub(string(refusal)), 1)
		}
		return err.Error()
	case runtimeFault.MatchString(crash.Panic):
		firstLine, _, _ := strings.Cut(crash.Panic, "\n")
		return firstLine
	case crash.Panic != "":
		return scrub(crash.Panic)
	}
	return "the provider stopped: " + crash.Cause
}
