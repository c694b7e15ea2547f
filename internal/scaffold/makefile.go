package scaffold

import (
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/support/lazy"
)

// makefile is as much of one as tells what a target runs.
type makefile struct {
	variables map[string]string
	rules     map[string]rule
}

type rule struct {
	prerequisites []string
	recipe        string
}

var (
	makeVariable  = lazy.Regexp(`(?m)^(?:export +)?(\w+) *[:?]?= *(.*)$`)
	makeRule      = lazy.Regexp(`(?m)^([\w./-]+) *:((?:[^=\n].*)?)\n((?:\t.*\n?)*)`)
	makeReference = lazy.Regexp(`\$[({](\w+)[)}]`)
	makeCommand   = lazy.Regexp(`(?:\bmake|\$\(MAKE\))((?: +(?:[\w./=$?-]|'[^'\n]*'|"[^"\n]*")+)+)`)
)

func readMakefile() makefile {
	return parseMakefile(readText("GNUmakefile") + "\n" + readText("Makefile") + "\n" + readText("makefile") + "\n")
}

func parseMakefile(text string) makefile {
	text = joinLines(text)
	m := makefile{variables: map[string]string{}, rules: map[string]rule{}}
	for _, match := range makeVariable().FindAllStringSubmatch(text, -1) {
		m.variables[match[1]] = strings.TrimSpace(match[2])
	}
	for _, match := range makeRule().FindAllStringSubmatch(text, -1) {
		known := m.rules[match[1]]
		prerequisites, _, _ := strings.Cut(match[2], "#")
		known.prerequisites = append(known.prerequisites, strings.Fields(prerequisites)...)
		known.recipe += match[3]
		m.rules[match[1]] = known
	}
	return m
}

// joinLines puts each command of a script on one line.
func joinLines(script string) string {
	return strings.ReplaceAll(strings.ReplaceAll(script, "\r\n", "\n"), "\\\n", " ")
}

func (m makefile) targets() []string { return slices.Sorted(maps.Keys(m.rules)) }

// expand returns a script, followed by the recipes that it has make run.
func (m makefile) expand(script string) string {
	return m.withRecipes(joinLines(script), m.variables, map[string]bool{})
}

func (m makefile) withRecipes(script string, inherited map[string]string, done map[string]bool) string {
	for _, call := range makeCommand().FindAllStringSubmatch(script, -1) {
		variables := maps.Clone(inherited)
		var targets []string
		for _, word := range shellWords(call[1]) {
			if name, value, isAssignment := strings.Cut(word, "="); isAssignment {
				variables[name] = value
			} else {
				targets = append(targets, word)
			}
		}
		script += m.recipes(targets, variables, done)
	}
	return script
}

func (m makefile) recipes(targets []string, variables map[string]string, done map[string]bool) (text string) {
	for _, target := range targets {
		if done[target] {
			continue
		}
		done[target] = true
		text += m.recipes(m.rules[target].prerequisites, variables, done)
		text += "\n" + m.withRecipes(fillIn(m.rules[target].recipe, variables), variables, done)
	}
	return text
}

// fillIn replaces the references in a recipe. As in make, a variable that is not set is empty.
func fillIn(recipe string, variables map[string]string) string {
	const deepest = 3
	recipe = strings.ReplaceAll(recipe, "$(MAKE)", "make")
	for range deepest {
		recipe = makeReference().ReplaceAllStringFunc(recipe, func(reference string) string {
			return variables[reference[2:len(reference)-1]]
		})
	}
	return recipe
}

// shellWord keeps a command's substitution in one piece.
var shellWord = lazy.Regexp(`(?:\$\([^)]*\)|'[^']*'|"[^"]*"|\S)+`)

// shellWords splits a command, and takes the quotes off.
func shellWords(command string) []string {
	unquote := strings.NewReplacer(`"`, "", `'`, "")
	words := shellWord().FindAllString(command, -1)
	for i, word := range words {
		words[i] = unquote.Replace(word)
	}
	return words
}
