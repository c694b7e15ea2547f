package probe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
)

// defaultItems is how many items of a list a chained request follows.
const defaultItems = 5

// placeholder matches {name}, and {+name}, whose slashes stay slashes.
var placeholder = regexp.MustCompile(`\{(\+?)(\w+)\}`)

// placeholders holds the scalars that earlier responses supplied.
type placeholders map[string]codec.Value

// follow makes a chained request for each item. One item may lack its id, or
// be deleted between the list and the get; only all of them doing so is an error.
func (c *crawl) follow(ctx context.Context, step *config.Step, items []codec.Value, header http.Header, outer placeholders) error {
	var excused []error
	for _, item := range items {
		values, err := outer.extend(step, item)
		if err != nil {
			excused = append(excused, err)
			continue
		}
		err = c.visit(ctx, &step.Request, header, values)
		if hasStatus(err, http.StatusNotFound, http.StatusGone) {
			excused = append(excused, err)
		} else if err != nil {
			return err
		}
	}
	if len(items) > 0 && len(excused) == len(items) {
		return excused[0]
	}
	return nil
}

// extend adds the values that step takes from item. A placeholder that no
// enclosing step has filled is the item's field of that name, or the item itself.
func (p placeholders) extend(step *config.Step, item codec.Value) (placeholders, error) {
	paths := map[string]schema.Path{}
	for _, match := range placeholder.FindAllStringSubmatch(step.URL+strings.Join(slices.Collect(maps.Values(step.Query)), " "), -1) {
		if name := match[2]; p[name].Value == nil && item.Kind() == '{' {
			paths[name] = schema.Path{schema.Field(name)}
		} else if p[name].Value == nil {
			paths[name] = schema.Path{}
		}
	}
	maps.Copy(paths, step.With)

	extended := placeholders{}
	maps.Copy(extended, p)
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		extended[name] = item.Last(paths[name])
		if text := extended[name].Text(); text == "" || slices.Contains(strings.Split(text, "/"), "..") || text == "." {
			return nil, fmt.Errorf("%s: no item has a usable %s for {%s}; check `each` and `with`", step.Where(), paths[name], name)
		}
	}
	return extended, nil
}

func (p placeholders) fill(template string, escape func(text string, reserved bool) string) string {
	return placeholder.ReplaceAllStringFunc(template, func(reference string) string {
		match := placeholder.FindStringSubmatch(reference)
		if value := p[match[2]]; value.Value != nil {
			return escape(value.Text(), match[1] != "")
		}
		return reference
	})
}

func (p placeholders) inText(template string) string {
	return p.fill(template, func(text string, _ bool) string { return text })
}

func (p placeholders) inURL(template string) string {
	return p.fill(template, func(text string, reserved bool) string {
		if reserved {
			return text
		}
		// Safe in a path and in a query alike.
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	})
}

// inJSON keeps a value's type where the placeholder is a whole string.
func (p placeholders) inJSON(template string) string {
	for name, value := range p {
		template = strings.ReplaceAll(template, `"{`+name+`}"`, string(value.Value))
	}
	return p.fill(template, func(text string, _ bool) string {
		quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced
		return string(quoted[1 : len(quoted)-1])
	})
}
