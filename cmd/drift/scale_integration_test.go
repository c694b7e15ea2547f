//go:build integration

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

const sample = `{"id":%d,"name":"web-%[1]d","state":"running","born":"2026-01-05T10:00:00Z","image":{"name":"Debian 13","public":true},"ips":["10.0.0.1","10.0.0.2"]}`

// writeRepeated writes items between start and end until there are count of them.
func (w *workspace) writeRepeated(name, start, separator, end string, count int, item func(int) string) {
	file := must(os.Create(w.path(name)))
	out := bufio.NewWriter(file)
	for i := range count {
		fmt.Fprint(out, start, item(i))
		start = separator
	}
	fmt.Fprint(out, end)
	w.check(out.Flush())
	w.check(file.Close())
}

func aSample(i int) string { return fmt.Sprintf(sample, i) }

func BenchmarkScaleMemory(b *testing.B) {
	for name, write := range map[string]func(*workspace){
		"1GB-of-lines": func(w *workspace) { w.writeRepeated("big", "", "\n", "", 6_700_000, aSample) },
		"200MB-array":  func(w *workspace) { w.writeRepeated("big", "[", ",", "]", 1_350_000, aSample) },
		"200MB-object": func(w *workspace) { w.writeRepeated("big", `{"items":[`, ",", "]}", 1_350_000, aSample) },
		"million-keys": func(w *workspace) {
			w.writeRepeated("big", "{", ",", "}", 1_000_000, func(i int) string { return `"` + letters(i) + `":{"on":true}` })
		},
	} {
		b.Run(name, func(b *testing.B) {
			w := serialWorkspace(b)
			write(w)
			w.configure("probes: [{name: big, files: big}]")
			record := w.program(0, built(), "record")
			for b.Loop() {
				b.ReportMetric(record(), "MiB")
			}
			b.ReportMetric(float64(len(w.read("snapshots/big.json"))), "snapshot-bytes")
		})
	}
}

func BenchmarkScaleThousandProbes(b *testing.B) {
	const probes, atOnce, latency = 1000, 32, 50 * time.Millisecond
	w := serialWorkspace(b)
	w.configure("concurrency: %d\n%s", atOnce, manyProbes(probes, w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		time.Sleep(latency)
		fmt.Fprint(rw, aSample(1))
	})))
	w.program(0, built(), "record")()
	race(b, w.program(0, built(), "check"), func() float64 {
		time.Sleep(probes * latency / atOnce)
		return 0
	})
}

// BenchmarkScaleTenfold races ten times the work, as "drift", against the work itself.
func BenchmarkScaleTenfold(b *testing.B) {
	paths := func(value string) func(int) string {
		return func(i int) string {
			return fmt.Sprintf(`"g%s":{"only_%[1]s":true,"%s":%s}`, letters(i), strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), letters(i)+`":`+value+`,"`), value)
		}
	}
	for name, work := range map[string]func(w *workspace, scale int) contender{
		"probes": func(w *workspace, scale int) contender {
			w.configure("%s", manyProbes(200*scale, w.serveBody(aSample(1)).url))
			w.program(0, built(), "record")()
			return w.program(0, built(), "check")
		},
		"samples": func(w *workspace, scale int) contender {
			w.writeRepeated("old", "", "\n", "", 50_000*scale, aSample)
			return w.program(0, built(), "diff", "old", "old")
		},
		"paths": func(w *workspace, scale int) contender {
			w.writeRepeated("old", "{", ",", "}", 190*scale, paths("1"))
			return w.program(0, built(), "diff", "old", "old")
		},
		"findings": func(w *workspace, scale int) contender {
			w.writeRepeated("old", "{", ",", "}", 190*scale, paths("1"))
			w.writeRepeated("new", "{", ",", "}", 190*scale, paths("null"))
			return w.program(1, built(), "diff", "old", "new")
		},
	} {
		b.Run(name, func(b *testing.B) { race(b, work(serialWorkspace(b), 10), work(serialWorkspace(b), 1)) })
	}
}

// Each of these is refused, or handled, inside a cap on memory and processor time.
func TestIntegrationLimitsHoldUnderACap(t *testing.T) {
	aliases, refs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n", "Vm: {$ref: '#/components/schemas/L60'}\nL0: {type: string}"
	for i := 1; i <= 60; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		refs += fmt.Sprintf("\nL%d: {properties: {a: {$ref: '#/components/schemas/L%d'},"+
			" b: {allOf: [{$ref: '#/components/schemas/L%[2]d'}, {properties: {c: {}}}]},"+
			" d: {oneOf: [{$ref: '#/components/schemas/L%[2]d'}, {$ref: '#/components/schemas/L%d'}]}}}", i, i-1, i/2)
	}
	var paths strings.Builder
	for i := range 800 {
		fmt.Fprintf(&paths, `{"g%s":{`, letters(i))
		for j := range 800 {
			fmt.Fprintf(&paths, `"k%s":1,`, letters(j))
		}
		paths.WriteString(`"z":true}}`)
	}
	for name, tc := range map[string]struct {
		content string
		status  int
		message string
	}{
		"nesting":        {strings.Repeat(`{"a":`, 1_000_000), 2, "limit of 1000 levels"},
		"paths":          {paths.String(), 2, "limit of 500000 distinct paths"},
		"one long value": {gzipped(`["`) + strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 5000), 2, "longer than the limit of 32 MiB"},
		"document size": {gzipped("interactions:\n") + strings.Repeat(gzipped(strings.Repeat("\n", 1<<20)), 5000),
			2, "larger than the limit of 256 MiB"},
		"aliases":          {spec("Vm: {}") + aliases, 2, "aliases expanded"},
		"cassette aliases": {aliases + "version: 2\ninteractions: *a60\n", 2, "input:"},
		"exponential refs": {spec(refs), 0, "created"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.write("input", tc.content)
			w.configure("probes: [{name: p, files: input}]")
			capped := func(command string) outcome {
				return w.in(".", "sh", "-c", `ulimit -d 2000000; ulimit -t 30; exec "$@"`, "sh", built(), command).exits(tc.status)
			}
			capped("record").says(tc.message)
			if tc.status == 0 {
				capped("check")
				if size := len(w.read("snapshots/p.json")); size > 2<<20 {
					t.Errorf("the snapshot has %d bytes", size)
				}
			}
		})
	}
}

func init() { kills = 200 }
