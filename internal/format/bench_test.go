package format_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/stream"
)

const server = `{"server":{"id":"%08x-e45d-469a-95b5-8cca54af7f60","name":"web-%d","state":%q,"created_at":"2026-01-%02dT10:00:00.123456Z",` +
	`"description":"Serves the public site of team %[2]d","protected":false,"bootscript":null,"cores":%[4]d,"load":0.%[2]d,"tags":["web","production"],` +
	`"image":{"id":%[1]d,"name":"Debian 13","arch":"x86_64","public":true,"url":"https://images.example.com/%[2]d"},` +
	`"volumes":{"0":{"size":10000000000,"type":"ssd","boot":true},"1":{"size":%[1]d,"type":"hdd","boot":false}},"labels":{"env":"live","team":"t%[2]d"},` +
	`"interfaces":[{"ip":"10.0.%[4]d.7","mac":"de:00:00:1a:2b:3c","primary":true},{"ip":null,"mac":"de:00:00:1a:2b:3d","primary":false}]}}` + "\n"

// responses makes API-like JSON Lines, with ids, times, enums, maps and lists.
func responses(size int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < size {
		states := []string{"running", "stopped"}
		data = fmt.Appendf(data, server, random.Uint32(), random.IntN(1000), states[random.IntN(2)], 1+random.IntN(28))
	}
	return data
}

func inferAll(source io.Reader) error {
	sets, err := format.Read(source, schema.FileSort.Of("bench"), document.Options{})
	if err == nil {
		infer.Finish(sets[0], infer.Options{})
	}
	return err
}

func decodeIntoAny(source io.Reader) error {
	for decoder := json.NewDecoder(source); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return err
		}
	}
	return nil
}

func walkTokens(source io.Reader) (err error) {
	decoder := jsontext.NewDecoder(source, stream.Lenient...)
	for kind := decoder.PeekKind(); kind != jsontext.KindInvalid && err == nil; kind = decoder.PeekKind() {
		if kind == '"' || kind == '0' {
			_, err = decoder.ReadValue()
		} else {
			_, err = decoder.ReadToken()
		}
	}
	return err
}

// BenchmarkInference takes turns between the three readers, on one core.
func BenchmarkInference(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	data := responses(20 << 20)
	var took [3]time.Duration
	for b.Loop() {
		for i, read := range []func(io.Reader) error{inferAll, decodeIntoAny, walkTokens} {
			started := time.Now()
			if err := read(bytes.NewReader(data)); err != nil {
				b.Fatal(err)
			}
			took[i] += time.Since(started)
		}
	}
	b.ReportMetric(float64(len(data)*b.N)/1e6/took[0].Seconds(), "MB/s")
	b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-encoding/json")
	b.ReportMetric(took[2].Seconds()/took[0].Seconds(), "x-bare-jsontext")
}

func TestInferenceAllocatesNoMoreForMoreInput(t *testing.T) {
	allocated := func(size int) uint64 {
		data := responses(size)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := inferAll(bytes.NewReader(data)); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	small := allocated(400 << 10)
	large := allocated(4 << 20)
	if large > small*3/2 {
		t.Errorf("ten times the input allocated %d bytes, against %d", large, small)
	}
}
