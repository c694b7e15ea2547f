package live

import (
	"context"
	"slices"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/recording/credential"
)

// Transcript returns one for a relay to fill in, while a real engine makes the calls. Adopt then takes it.
func (r *Recorder) Transcript() *provider.Transcript {
	r.calls.reset()
	return &provider.Transcript{Settings: r.options.Settings, API: r.calls.capture(r.options.Upstream)}
}

// Adopt is Read for calls that an engine has made side by side. It makes again only those that went wrong.
func (r *Recorder) Adopt(ctx context.Context, transcript *provider.Transcript) error {
	r.options.Settings = transcript.Settings
	heard := r.calls.readWhole()
	r.isOffline = !heard.any() && !transcript.Bypassed && !r.hasServer()
	r.trustsSilence = heard.any() || r.isOffline
	var calls []*provider.Call
	for _, made := range transcript.Calls {
		calls = append(calls, made.Call)
	}
	shared := r.shareOut(ctx, transcript.Calls, heard.exchanges, nil)
	for _, a := range shared.sound {
		a.bypassed = transcript.Bypassed
	}
	return r.read(ctx, calls, shared.sound)
}

// hasServer reports whether the provider has been given the URL of one, so that it is sure to have an API.
func (r *Recorder) hasServer() bool {
	settings := r.options.Settings
	return slices.ContainsFunc(provider.ValuesIn(settings.Config), credential.IsPlainURL) ||
		slices.ContainsFunc(settings.Endpoints, r.options.Plugin.Vocabulary().Has)
}
