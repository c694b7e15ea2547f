//go:build ruleguard

// Package gorules holds the checks of plain style that no stock linter has. gocritic runs them.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// hiddenStep finds a step that stands before a condition, where a reader does not look for one.
// A declaration that the condition is about, as in `if err := f(); err != nil`, is fine.
func hiddenStep(m dsl.Matcher) {
	m.Match(
		`if $step; $_ { $*_ }`,
		`if $step; $_ { $*_ } else { $*_ }`,
		`if $step; $_ { $*_ } else if $*_ { $*_ }`,
		`if $step; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $step; { $*_ }`,
		`switch $step; $_ { $*_ }`,
	).
		Where(!m["step"].Text.Matches(`^[\w, ]+ :=`)).
		At(m["step"]).
		Report("put this step on a line of its own, before the condition")
}

// severalSteps finds assignments that share a line. A swap has to.
func severalSteps(m dsl.Matcher) {
	m.Match(`$a, $b = $x, $y`).
		Where(m["a"].Text != m["y"].Text || m["b"].Text != m["x"].Text).
		Report("write one assignment on a line")
	m.Match(`$_, $_ := $x, $y`).
		Where(!m["x"].Const || !m["y"].Const).
		Report("write one declaration on a line")
	m.Match(`$_, $_, $_, $*_ = $_, $_, $_, $*_`, `$_, $_, $_, $*_ := $_, $_, $_, $*_`).
		Report("write one assignment on a line")
}
