package traffic

import (
	"net/http"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
)

// AnnouncementIn reads the headers Deprecation (RFC 9745), Sunset (RFC 8594) and Warning.
func AnnouncementIn(header http.Header) (all schema.Announcement) {
	for _, value := range header.Values("Deprecation") {
		if saysSomething(value) {
			all = all.Merge(schema.Announcement{Deprecated: true, Since: dayIn(value)})
		}
	}
	for _, value := range header.Values("Sunset") {
		if saysSomething(value) {
			all = all.Merge(schema.Announcement{Deprecated: true, Date: dayIn(value)})
		}
	}
	for _, value := range header.Values("Warning") {
		for _, text := range warningTexts(value) {
			all = all.Merge(announcedBy(text))
		}
	}
	return all
}

// saysSomething is false of the values with which a server says that an endpoint is here to stay.
func saysSomething(value string) bool {
	switch strings.ToLower(strings.Trim(value, `" `)) {
	case "", "false", "?0":
		return false
	}
	return true
}

// dateText finds a date as @SECONDS, as ISO 8601, or in one of HTTP's three forms, which hold commas themselves.
var dateText = lazy.Regexp(`@\d{1,11}\b|\b\d{4}-\d\d-\d\d|` +
	`\b[A-Za-z]{3,9},? (?:\d\d?[ -][A-Za-z]{3}[ -]\d{2,4} [\d:]{5,8} [\w+-]+|[A-Za-z]{3} +\d\d? [\d:]{8} \d{4})`)

// dayIn returns the first day that a header names, or "".
func dayIn(value string) schema.Day {
	text := dateText().FindString(value)
	if digits, isSeconds := strings.CutPrefix(text, "@"); isSeconds {
		seconds, _ := strconv.ParseInt(digits, 10, 64) // the pattern has only digits
		return schema.DayOf(time.Unix(seconds, 0))
	}
	iso := func(text string) (time.Time, error) { return time.Parse(time.DateOnly, text) }
	for _, parse := range []func(string) (time.Time, error){http.ParseTime, mail.ParseDate, iso} {
		if t, err := parse(text); err == nil {
			return schema.DayOf(t)
		}
	}
	return ""
}

var (
	// warning captures the text of one warning: a code, an agent, the quoted text, and perhaps when it was sent.
	warning = lazy.Regexp(`\b\d{3} +(?:[^\s"]+ +)?"((?:[^"\\]|\\.)*)"`)
	// unquotedWarning is the start of one that a server did not quote.
	unquotedWarning = lazy.Regexp(`^\d{3} +(?:- +)?`)
	// quotation is where a warning repeats a value.
	quotation = lazy.Regexp(`\\?"[^"]*"|\B'[^']*'`)
)

// warningTexts splits a header, in which several warnings may be joined by commas, and leaves out what they quote.
func warningTexts(value string) (texts []string) {
	for _, match := range warning().FindAllStringSubmatch(value, -1) {
		texts = append(texts, match[1])
	}
	if texts == nil {
		texts = []string{unquotedWarning().ReplaceAllString(value, "")}
	}
	for i, text := range texts {
		texts[i] = quotation().ReplaceAllString(text, `""`)
	}
	return texts
}

// kindText captures the group, version and kind in "batch/v1beta1 CronJob".
const kindText = `(?:([a-z][a-z0-9.-]{0,60})/)?(v\d{1,3}(?:(?:alpha|beta)\d{1,3})?) ([A-Z][A-Za-z0-9]{0,62})\b`

var (
	// deprecatedKind and successorKind are how Kubernetes words it.
	deprecatedKind = lazy.Regexp(`^` + kindText + ` is deprecated\b`)
	successorKind  = lazy.Regexp(`; use ` + kindText + `$`)
	// deprecatedEndpoint needs the API as its subject. A warning about a field or a value removes no endpoint.
	deprecatedEndpoint = lazy.Regexp(`(?i)^deprecated(?:$|[.:;,]| (?:api|endpoint)(?:$|[.:;,]| version| -))|` +
		`(?:^|\s)(?:api|endpoint|operation|route)(?: (?:version|call|v?\d[\w.-]*|get|put|post|patch|delete|/\S*|""))* ` +
		`(?:(?:is |has been |is now )?deprecated|will be (?:removed|retired|sunset))\b`)
	// removalTime captures a day, or else a release.
	removalTime = lazy.Regexp(`(?i)\b(?:unavailable|removed|removal|retired|sunset)(?: (?:on|in|by|after|from))? ` +
		`(?:(\d{4}-\d\d-\d\d)|(?:version |release )?(v\d{1,4}(?:\.\d{1,4}){0,2}|\d{1,4}(?:\.\d{1,4}){1,2})\b)`)
)

// announcedBy reads the text of one warning.
func announcedBy(text string) schema.Announcement {
	old, isKind := kindIn(text, deprecatedKind())
	if !isKind && !deprecatedEndpoint().MatchString(text) {
		return schema.Announcement{}
	}
	a := schema.Announcement{Deprecated: true}
	if when := removalTime().FindStringSubmatch(text); when != nil {
		a.Date = dayIn(when[1])
		a.Release = schema.Release(strings.ToLower(when[2]))
	}
	if !isKind {
		return a
	}
	if old.isBuiltIn() {
		a.API = old.String()
	}
	next, hasSuccessor := kindIn(text, successorKind())
	switch {
	case !hasSuccessor:
	case old.isBuiltIn() && next.isBuiltIn():
		a.Successor = next.String()
	case next.group == old.group && next.name == old.name:
		a.Successor = next.version
	}
	return a
}

// kind is a kind of Kubernetes object, in one version.
type kind struct{ group, version, name string }

func kindIn(text string, pattern *regexp.Regexp) (_ kind, found bool) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return kind{}, false
	}
	return kind{group: match[1], version: match[2], name: match[3]}, true
}

// isBuiltIn reports whether no user can have named the kind. Their groups have a dot, and are not under k8s.io.
func (k kind) isBuiltIn() bool {
	return !strings.Contains(k.group, ".") || strings.HasSuffix(k.group, ".k8s.io")
}

func (k kind) String() string { return strings.TrimPrefix(k.group+"/"+k.version+" "+k.name, "/") }
