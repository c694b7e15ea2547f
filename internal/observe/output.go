package observe

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	"cmp"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/format"
	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/probe"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/fault"
)

// outputLabel names the contract of plain JSON that has no file name.
var outputLabel = schema.ID{Subject: "output"}

// decodeInto returns a consumer that reads a document of any format into sets.
func decodeInto(sets *[]*schema.Set, label schema.ID, options document.Options) probe.Consumer {
	return func(doc probe.Document) (err error) {
		options.Open = doc.Open
		options.Test = cmp.Or(options.Test, label.Subject)
		*sets, err = format.Read(doc, label, options)
		return err
	}
}

// download reads the document that an HTTP probe names.
func (o *Observer) download(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	var sets []*schema.Set
	read := refusingErrors(decodeInto(&sets, outputLabel, options), known.responses()[outputLabel])
	if err := o.runner.Download(ctx, p, read); err != nil {
		return failed(err)
	}
	return Observation{Sets: sets}
}

// command reads the output of a probe's command, which is run again if it fails.
func (o *Observer) command(ctx context.Context, p *config.Probe, known Known, options document.Options) Observation {
	var sets []*schema.Set
	read := refusingErrors(decodeInto(&sets, outputLabel, options), known.responses()[outputLabel])
	err := o.runner.Retry(ctx, p, func() error {
		return o.runner.Command(ctx, p, func(doc probe.Document) error {
			doc.Open = o.runner.OpenFrom(ctx, o.Config.Dir())
			return read(doc)
		})
	})
	if err != nil {
		return failed(err)
	}
	return Observation{Sets: sets}
}

// refusingErrors fails a document that is only an API's error, unless known, which may be nil, has that shape.
func refusingErrors(read probe.Consumer, known *schema.Contract) probe.Consumer {
	return func(doc probe.Document) error {
		buffered := bufio.NewReaderSize(doc.Reader, fault.LongestError)
		head, err := buffered.Peek(fault.LongestError)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		answer := traffic.Exchange{Status: http.StatusOK, Body: head}
		if kind := fault.OfDocument(answer); kind != fault.None && !fault.IsUsual(answer, known) {
			return errorDocument{kind}
		}
		doc.Reader = buffered
		return read(doc)
	}
}

// errorDocument is a fault that came with no status to name.
type errorDocument struct{ kind fault.Kind }

func (e errorDocument) Error() string { return "this is an API's error message; " + e.kind.Advice() }

func (e errorDocument) Unwrap() error { return fault.Error{Kind: e.kind} }
