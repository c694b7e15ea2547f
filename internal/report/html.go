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
	"github.com/drift/drift/internal/rules"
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

type section struct {
	Name     string
	Findings []*finding.Finding
	Tree     *branch
}

func writeHTML(w io.Writer, r *Report, options Options) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"text": Printable, "names": names, "extent": Extent, "support": Support, "broken": brokenLines, "impact": ImpactLine, "siteLine": SiteLine, "remedy": Remedy,
		"advice": func(f *finding.Finding) string { return Advice(f, options) },
		"id":     func(f *finding.Finding) string { return ShortID(f, options) },
		"join":   func(items []string) string { return Printable(strings.Join(items, ", ")) },
		"add":    func(a, b int) int { return a + b },
		// Tabs are what a source excerpt is indented with.
		"code": func(line string) string { return Printable(strings.ReplaceAll(line, "\t", "    ")) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	var sections []section
	for _, g := range groupByResource(slices.DeleteFunc(slices.Clone(r.Findings), isOnTheMap), true) {
		var before, after *schema.Node
		for _, change := range g.findings[0].Changes {
			if change.Contract == g.findings[0].Contracts[0] {
				before = cmp.Or(change.OldContract, &schema.Contract{}).Root
				after = cmp.Or(change.NewContract, &schema.Contract{}).Root
			}
		}
		sections = append(sections, section{g.name, g.findings, newBranch("$", before, after, g.findings, 0)})
	}
	return page.Execute(w, struct {
		*Report
		Summary, Compared string
		Severities        []finding.Severity
		Sections          []section
		Maps              []*responseMap
		Columns           []string
		TrialSummary      string
	}{r, Summary(r), r.compared(), []finding.Severity{finding.Breaking, finding.Warning, finding.Info}, sections, responseMaps(r.Trials), mapColumns, trialSummary(r.Trials)})
}

func isOnTheMap(f *finding.Finding) bool { return f.Rule == rules.TrialOutcome }

// newBranch opens the tree only along the paths of findings, with their
// unchanged neighbours around them.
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
	changed := len(below)
	for step := range cmp.Or(after, before, &schema.Node{}).Children {
		if _, listed := below[step]; !listed && len(below) < changed+mostSiblings {
			below[step] = nil
		} else if !listed {
			b.Hidden++
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(below), schema.Step.Compare) {
		b.Children = append(b.Children, newBranch(schema.Path{step}.String()[1:], before.Child(step), after.Child(step), below[step], depth+1))
	}
	return b
}
