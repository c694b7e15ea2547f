package diff

import (
	"github.com/drift/drift/internal/rules"
	"github.com/drift/drift/internal/schema"
)

// packageConditions are about what only a Pulumi package says.
var packageConditions = conditions{
	rules.DefaultReplaces: {
		sides: Input, facts: on(Default),
		when: func(d Difference) bool { return hasOtherDefault(d) && replacesResource(d) },
		describe: func(d Difference) description {
			text := describeDefault(d)
			text.predicate += ", which replaces the resources that leave it unset"
			return text
		},
	},
	rules.DefaultChanged: {
		sides: Input, facts: on(Default),
		when:     func(d Difference) bool { return hasOtherDefault(d) && !replacesResource(d) },
		describe: describeDefault,
	},
	rules.NowReplaces: {
		sides: declared, facts: on(CreateOnly),
		when:     func(d Difference) bool { return isOfPackage(d) && d.New.CreateOnly },
		describe: says("updatable", "replaces", "now replaces the resource when it changes"),
	},
}

func isOfPackage(d Difference) bool { return d.Kind == schema.PulumiPackage }

func hasOtherDefault(d Difference) bool { return !d.Old.Default.Is(d.New.Default) }

// replacesResource reports whether a change to the value, or to one around it, replaces its resource.
func replacesResource(d Difference) bool {
	if d.Contract.Sort != schema.ResourceSort {
		return false
	}
	n := d.NewContract.Root
	for _, step := range d.Path {
		n = d.sets.after.Resolve(n).Child(step)
		if n != nil && n.CreateOnly {
			return true
		}
	}
	return false
}

func describeDefault(d Difference) description {
	isSecret := d.Old.Default.IsConcealed() || d.New.Default.IsConcealed() || d.Old.Sensitive || d.New.Sensitive
	if isSecret {
		return words("secret", "secret", "changed its default, which is secret")
	}
	return fromTo("changed its default", spellDefault(d.Old.Default), spellDefault(d.New.Default))
}

func spellDefault(value schema.Default) string {
	const longest = 80
	letters := []rune(value)
	switch {
	case value == "":
		return "none"
	case len(letters) > longest:
		return string(letters[:longest]) + "…"
	}
	return string(value)
}
