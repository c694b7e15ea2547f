package probe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/codec"
	"github.com/drift/drift/internal/support/lazy"
)

// defaultItems is how many items of a list a chained request follows.
const defaultItems = 5

// placeholder matches {name}, and {+name}, whose slashes stay slashes.
var placeholder = lazy.Regexp(`\{(\+?)(\w+)\}`)

// placeholders holds the scalars that earlier responses supplied.
type placeholders map[string]codec.Value

// follow makes a chained request for each item. One item may lack its id, or
// be deleted between the list and the get; only all of them doing so is an error.
func (c *crawl) follow(
	ctx context.Context, step *config.Step, items []codec.Value, header http.Header, outer placeholders,
) error {
	var skipped []error
	for _, item := range items {
		values, err := outer.extend(step, item)
		if err != nil {
			skipped = append(skipped, err)
			continue
		}
		err = c.visit(ctx, &step.Request, header, values)
		if hasStatus(err, http.StatusNotFound, http.StatusGone) {
			skipped = append(skipped, err)
		} else if err != nil {
			return err
		}
	}
	if len(items) > 0 && len(skipped) == len(items) {
		return skipped[0]
	}
	return nil
}

// extend adds the values that step takes from item. A placeholder that no
// enclosing step has filled is the item's field of that name, or the item itself.
func (p placeholders) extend(step *config.Step, item codec.Value) (placeholders, error) {
	paths := map[string]schema.Path{}
	templates := step.URL + strings.Join(slices.Collect(maps.Values(step.Query)), " ")
	for _, match := range placeholder().FindAllStringSubmatch(templates, -1) {
		name := match[2]
		if _, isFilled := p[name]; isFilled {
			continue
		}
		paths[name] = schema.Path{}
		if item.Kind() == jsontext.KindBeginObject {
			paths[name] = schema.Path{schema.Field(name)}
		}
	}
	maps.Copy(paths, step.With)

	extended := placeholders{}
	maps.Copy(extended, p)
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		extended[name] = item.Last(paths[name])
		if !isUsable(extended[name].Text()) {
			return nil, fmt.Errorf("%s: no item has a usable %s for {%s}; check `each` and `with`",
				step.Where(), paths[name], name)
		}
	}
	return extended, nil
}

// isUsable reports whether an item's value can stand in a URL without leading to another route.
func isUsable(text string) bool {
	return text != "" && text != "." && !slices.Contains(strings.Split(text, "/"), "..")
}

// fill replaces the known placeholders. escape is told whether one was written as {+name}.
func (p placeholders) fill(template string, escape func(text string, verbatim bool) string) string {
	return placeholder().ReplaceAllStringFunc(template, func(reference string) string {
		match := placeholder().FindStringSubmatch(reference)
		if value, isFilled := p[match[2]]; isFilled {
			return escape(value.Text(), match[1] != "")
		}
		return reference
	})
}

func (p placeholders) inText(template string) string {
	return p.fill(template, func(text string, _ bool) string { return text })
}

func (p placeholders) inURL(template string) string {
	return p.fill(template, func(text string, verbatim bool) string {
		if verbatim {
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
