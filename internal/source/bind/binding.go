package bind

import "github.com/drift/drift/internal/schema"

// Binding is a response that a contract describes.
type Binding struct {
	*Response
	// Anchor is the path in the body at which the decoded value starts. It is empty unless the client unwraps an envelope.
	Anchor   schema.Path
	Strength Strength
	fit      fit
	match    requestMatch
}

// Strength is how sure a binding is.
type Strength uint8

// The strengths, weakest first.
const (
	unrelated Strength = iota
	// Plausible is enough to keep a change from being called safe.
	Plausible
	// Likely is enough to name a line.
	Likely
	// Certain is enough to say that the response does not decode.
	Certain
)

// The thresholds. A fit's score goes from 0, for no key in common, to 1, for the same keys.
const (
	// weakFit is enough where the route matches, since a sample may lack most of a struct's optional fields.
	weakFit = 0.15
	// plausibleFit, about a third of the keys, is enough for a doubt where the request is not known.
	plausibleFit = 0.35
	// goodFit, over half of the keys, is enough to name a line there.
	goodFit = 0.55
	// closeFit is nearly all keys, or nearly as good as the best fit.
	closeFit = 0.9
	// mostKeys is the share of one side's keys that the other has, where code and body belong together.
	mostKeys = 0.7
	// severalKeys are too many to be shared by chance, as id and name are.
	severalKeys = 3
	// manyKeys are so many that a fit counts even if the code expects far more.
	manyKeys = 8
)

// ByRequest reports whether the contract is known to be the answer to this very call, and not only to look like it.
func (b Binding) ByRequest() bool { return b.Strength >= Likely && b.match > undecided }

// IsSure reports whether the binding is enough to say that the code does not read what this type leaves out.
func (b Binding) IsSure() bool {
	if b.Strength != Likely {
		return b.Strength == Certain
	}
	sharesEnough := b.fit.shared >= severalKeys && b.fit.score() >= plausibleFit
	confirmsRoute := sharesEnough || !b.MissesKeys()
	takesMostKeys := b.fit.shared >= severalKeys && b.fit.recall() >= mostKeys
	return b.fit.score() > closeFit || takesMostKeys || b.ByRequest() && confirmsRoute
}

// MissesKeys reports whether the body lacks a good part of the keys that the code expects.
func (b Binding) MissesKeys() bool { return b.fit.declared > 0 && b.fit.precision() < mostKeys }

func (b Binding) strength() Strength {
	switch {
	case b.match >= byOperation:
		return Certain
	case b.match > undecided:
		return b.strengthWithRoute()
	}
	return b.strengthByKeys()
}

// strengthWithRoute judges a response whose route matches, so that its keys need only not speak against it.
func (b Binding) strengthWithRoute() Strength {
	nothingToCompare := b.fit.declared == 0 || b.fit.observed == 0
	switch score := b.fit.score(); {
	case score >= goodFit || b.fit.coversSample() || nothingToCompare && !b.Generic:
		return Certain
	case score >= weakFit || nothingToCompare:
		return Likely
	case b.fit.shared == 0 && b.fit.observed >= severalKeys && !b.Generic:
		return unrelated // this is usually where the same call decodes the body of an error
	}
	return Plausible
}

// strengthByKeys judges a response whose request says nothing either way.
func (b Binding) strengthByKeys() Strength {
	switch score := b.fit.score(); {
	case score > closeFit && len(b.routes) == 0 && (!b.Generic || b.fit.shared >= severalKeys):
		return Certain
	case b.fit.coversSample(), score > closeFit, score >= goodFit && b.fit.shared > 1:
		return Likely
	case score >= plausibleFit:
		return Plausible
	}
	return unrelated
}

// expectsOtherKeys reports whether the body has less than the given share of the keys that generic code looks up.
func (b Binding) expectsOtherKeys(share float64) bool {
	return b.Generic && b.fit.declared > 0 && b.fit.precision() < share
}
