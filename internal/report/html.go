package report

import (
	"cmp"
	_ "embed" // for the page
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/schema"
)

//go:embed page.html
var pageSource string

// mostSiblings is how many unchanged fields a tree shows at one level.
const mostSiblings = 25

// branch is one line of a shape tree.
type branch struct {
	Name, Type string
	Changes    []*finding.Finding
	Children   []*branch
	// Hidden counts the unchanged children left out.
	Hidden int
}

// section is the findings of one contract, with its shape.
type section struct {
	Name     string
	Findings []*finding.Finding
	Tree     *branch
}

// page is what page.html is filled from.
type page struct {
	*Report
	Summary, Compared, TrialSummary string
	Severities                      []finding.Severity
	Sections                        []section
	// Likely and Unlikely are the entries of prove or scan, and Folded counts them.
	Likely, Unlikely []entryWords
	Folded           string
	Baselines        []table
	Maps             []*responseMap
}

func writeHTML(w io.Writer, r *Report, options Options) error {
	layout, err := template.New("page").Funcs(pageFunctions(options)).Parse(pageSource)
	if err != nil {
		return err
	}
	entries := entriesOf(r)
	// The response maps show the harmless outcomes of trials.
	isOnAMap := func(e entry) bool { return isFromTrial(e.findings[0]) }
	return layout.Execute(w, page{
		Report:       r,
		Summary:      Summary(r),
		Compared:     r.compared(),
		TrialSummary: trialSummary(r),
		Severities:   []finding.Severity{finding.Breaking, finding.Warning, finding.Info},
		Sections:     sectionsOf(r.Findings),
		Maps:         responseMaps(r.Trials),
		Likely:       inFull(entries.likely),
		Unlikely:     inFull(slices.Concat(entries.unlikely, slices.DeleteFunc(entries.harmless, isOnAMap))),
		Folded:       entries.folded(),
		Baselines:    r.baselineTables(),
	})
}

func inFull(entries []entry) (all []entryWords) {
	for _, e := range entries {
		all = append(all, e.words(true))
	}
	return all
}

func pageFunctions(options Options) template.FuncMap {
	return template.FuncMap{
		"text":     Printable,
		"names":    names,
		"lead":     leadWithRate,
		"hit":      Hit,
		"run":      runLines,
		"extent":   Extent,
		"evidence": evidenceLines,
		"broken":   brokenLines,
		"impact":   ImpactLine,
		"siteLine": SiteLine,
		"remedy":   Remedy,
		"advice":   func(f *finding.Finding) string { return Advice(f, options) },
		"id":       func(f *finding.Finding) string { return ShortID(f, options) },
		"join":     func(items []string) string { return Printable(strings.Join(items, ", ")) },
		"add":      func(a, b int) int { return a + b },
		// Printable would escape the tabs that a source excerpt is indented with.
		"code": func(line string) string { return Printable(strings.ReplaceAll(line, "\t", "    ")) },
	}
}

// sectionsOf leaves out the findings that belong to entries.
func sectionsOf(findings []*finding.Finding) (sections []section) {
	for _, g := range groupByContract(slices.DeleteFunc(slices.Clone(findings), isRanked)) {
		before, after := rootsOf(g.findings[0])
		tree := newBranch("$", before, after, g.findings, 0)
		sections = append(sections, section{Name: g.name, Findings: g.findings, Tree: tree})
	}
	return sections
}

// rootsOf returns the old and the new shape of a finding's first contract. Either may be nil.
func rootsOf(f *finding.Finding) (before, after *schema.Node) {
	for _, change := range f.Changes {
		if change.Contract == f.Contracts[0] {
			before = cmp.Or(change.OldContract, &schema.Contract{}).Root
			after = cmp.Or(change.NewContract, &schema.Contract{}).Root
		}
	}
	return before, after
}

// newBranch opens the tree only along the paths of findings, with their unchanged neighbours around them.
func newBranch(name string, before, after *schema.Node, findings []*finding.Finding, depth int) *branch {
	b := &branch{Name: name}
	if n := cmp.Or(after, before); n != nil {
		b.Type = n.Types.String()
	}
	below := map[schema.Step][]*finding.Finding{}
	for _, f := range findings {
		if len(f.Path) == depth {
			b.Changes = append(b.Changes, f)
		} else {
			below[f.Path[depth]] = append(below[f.Path[depth]], f)
		}
	}
	if len(below) == 0 {
		return b
	}
	room := len(below) + mostSiblings
	for step := range cmp.Or(after, before, &schema.Node{}).Children {
		if _, isChanged := below[step]; isChanged {
			continue
		}
		if len(below) < room {
			below[step] = nil
		} else {
			b.Hidden++
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(below), schema.Step.Compare) {
		label := strings.TrimPrefix(schema.Path{step}.String(), "$")
		b.Children = append(b.Children, newBranch(label, before.Child(step), after.Child(step), below[step], depth+1))
	}
	return b
}
