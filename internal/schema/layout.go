package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drift/drift/internal/support/ascii"
	"github.com/drift/drift/internal/support/lazy"
)

// Dates in words are written in too many ways to list. So the format of one is its own layout, as Go's time
// package spells it: "Mar 4, 2024, 1:02 PM" has the format "layout:Jan 2, 2006, 3:04 PM".
const layoutPrefix = "layout:"

// may stands in a layout for the one month that is its own abbreviation, and so fits both Jan and January.
const may = "May"

var (
	// layoutWords maps each word that a date can have to the one that stands for it.
	layoutWords = func() map[string]string {
		words := map[string]string{"AM": "PM", "PM": "PM", "am": "pm", "pm": "pm", "at": "at"}
		for month := time.January; month <= time.December; month++ {
			words[month.String()] = "January"
			words[month.String()[:3]] = "Jan"
			words[strings.ToUpper(month.String()[:3])] = "Jan"
		}
		for day := time.Sunday; day <= time.Saturday; day++ {
			words[day.String()] = "Monday"
			words[day.String()[:3]] = "Mon"
		}
		words[may] = may
		return words
	}()
	// datePart matches a time of day, an offset, a word, a number or a gap. Spaces that pad a day are one gap.
	datePart = lazy.Regexp(`^(?:\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|[+-]\d\d:?\d\d$|[+-]\d{4} |` +
		`[A-Za-z]+|\d+| +|[-,./:\x{a0}\x{202f}])`)
)

// classifyDate returns TextCode for anything but a date that names its month.
func classifyDate(s []byte) FormatCode {
	const (
		shortest = len("4 May 24")
		longest  = 64
	)
	if len(s) < shortest || len(s) > longest || !startsLikeDate(s) {
		return TextCode
	}
	var layout dateLayout
	for len(s) > 0 {
		part := string(datePart().Find(s))
		if part == "" || !layout.add(part) {
			return TextCode
		}
		s = s[len(part):]
	}
	if layout.months != 1 || layout.numbers != 2 {
		return TextCode
	}
	return layoutCodes.codeOf(layout.format())
}

// startsLikeDate spares most text the regular expression. Its first word must be a month or a weekday.
func startsLikeDate(s []byte) bool {
	const mostBefore = len("2024-")
	start := 0
	for start < mostBefore && !ascii.IsLetter(s[start]) {
		start++
	}
	end := start
	for end < len(s) && ascii.IsLetter(s[end]) {
		end++
	}
	return ascii.IsUpper(s[start]) && layoutWords[string(s[start:end])] != ""
}

// dateLayout is the layout of a date, as far as it has been read.
type dateLayout struct {
	parts []string
	// numbers counts the day and the year.
	months, numbers int
	hasDay, hasTime bool
}

// add reports false for a part that no date has.
func (l *dateLayout) add(part string) bool {
	isOffset := len(part) > 1 && isSign(part[0])
	switch word := layoutWords[part]; {
	case word != "":
		part = word
		if word == may || strings.HasPrefix(word, "Jan") {
			l.months++
		}
	case ascii.IsLetter(part[0]):
		isZone := l.hasTime && part == strings.ToUpper(part)
		l.parts = append(l.parts, "MST")
		return isZone
	case isOffset && l.hasTime:
		part = offsetLayout(part)
	case isOffset: // a year after a hyphen
		digits := strings.TrimSpace(part[1:])
		return l.add(part[:1]) && l.add(digits) && (!strings.HasSuffix(part, " ") || l.add(" "))
	case ascii.IsDigit(part[0]) && strings.Contains(part, ":"):
		l.hasTime = true
		part = "15:04" + strings.Repeat(":05", strings.Count(part, ":")-1)
	case ascii.IsDigit(part[0]):
		return l.addNumber(len(part))
	case part[0] == ' ':
		part = " "
	}
	l.parts = append(l.parts, part)
	return true
}

func offsetLayout(offset string) string {
	switch {
	case strings.Contains(offset, ":"):
		return "-07:00"
	case strings.HasSuffix(offset, " "):
		return "-0700 "
	}
	return "-0700"
}

func (l *dateLayout) addNumber(digits int) bool {
	l.numbers++
	switch {
	case digits == len("2006"):
		l.parts = append(l.parts, "2006")
	case digits > len("06"):
		return false
	case l.hasDay:
		l.parts = append(l.parts, "06")
	default:
		l.hasDay = true
		l.parts = append(l.parts, "2")
	}
	return true
}

// format writes unusual spaces as escapes, so that a report shows them.
func (l *dateLayout) format() Format {
	layout := strings.Join(l.parts, "")
	if strings.Contains(strings.ToUpper(layout), "PM") {
		layout = strings.Replace(layout, "15:", "3:", 1)
	}
	return Format(layoutPrefix + strings.Trim(strconv.QuoteToASCII(layout), `"`))
}

// Layout returns the layout of a date in words, for Go's time package.
func (f Format) Layout() (layout string, isDateInWords bool) {
	escaped, isDateInWords := strings.CutPrefix(string(f), layoutPrefix)
	if !isDateInWords {
		return "", false
	}
	layout, err := strconv.Unquote(`"` + escaped + `"`)
	return layout, err == nil
}

// coversDate reports whether f is a layout that the dates of another format may have been written in.
func (f Format) coversDate(other Format) bool {
	if !strings.HasPrefix(string(f), layoutPrefix) {
		return false
	}
	const httpDay = layoutPrefix + "Mon, 2 Jan 2006 15:04:05 "
	if other == HTTPTime {
		return f.inMay() == Format(httpDay+"MST").inMay() || f.inMay() == Format(httpDay+"-0700").inMay()
	}
	return f.inMay() == other || f == other.inMay()
}

var toMay = strings.NewReplacer("January", may, "Jan", may)

func (f Format) inMay() Format { return Format(toMay.Replace(string(f))) }

// layoutCodes gives each layout that the process meets one of the codes that the fixed formats leave free.
var layoutCodes layoutTable

type layoutTable struct {
	mutex   sync.Mutex
	formats []Format
}

// codeOf returns TextCode once all codes are taken. An API has a few layouts, and there is room for over 200.
func (t *layoutTable) codeOf(format Format) FormatCode {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	i := slices.Index(t.formats, format)
	if i < 0 {
		i = len(t.formats)
		if int(formatCount)+i > math.MaxUint8 {
			return TextCode
		}
		t.formats = append(t.formats, format)
	}
	return formatCount + FormatCode(i)
}

// Format returns the format that the code stands for.
func (c FormatCode) Format() Format {
	if c < formatCount {
		return formats[c]
	}
	layoutCodes.mutex.Lock()
	defer layoutCodes.mutex.Unlock()
	return layoutCodes.formats[c-formatCount]
}
