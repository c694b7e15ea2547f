package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/drift/drift/internal/config"
)

// authorizer adds credentials to a request that stays on the probe's origin.
type authorizer struct {
	sign func(*http.Request) error
	// renew drops a token that the API has refused. It is nil where the credentials are fixed.
	renew func()
}

// newAuthorizer takes a user and password in the URL for basic authentication, unless auth has its own.
func newAuthorizer(
	ctx context.Context, auth config.Auth, inURL *url.Userinfo, tokenClient *http.Client,
) (authorizer, error) {
	if inURL != nil && auth.Basic == nil {
		password, _ := inURL.Password()
		auth.Basic = &config.Basic{Username: inURL.Username(), Password: password}
	}
	switch {
	case auth.OAuth2 != nil:
		return oauth2Authorizer(ctx, auth.OAuth2, tokenClient), nil
	case auth.SigV4 != nil:
		sign, err := sigV4Signer(auth.SigV4.WithKeys())
		return authorizer{sign: sign}, err
	}
	return authorizer{sign: func(req *http.Request) error {
		if auth.Bearer != "" {
			req.Header.Set("Authorization", "Bearer "+auth.Bearer)
		} else if auth.Basic != nil {
			req.SetBasicAuth(auth.Basic.Username, auth.Basic.Password)
		}
		return nil
	}}, nil
}

// oauth2Authorizer uses the library's token source but not its client, which
// would send the token wherever a redirect leads.
func oauth2Authorizer(ctx context.Context, settings *config.OAuth2, client *http.Client) authorizer {
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	grant := clientcredentials.Config{
		ClientID:       settings.ClientID,
		ClientSecret:   settings.ClientSecret,
		TokenURL:       settings.TokenURL,
		Scopes:         settings.Scopes,
		EndpointParams: url.Values{},
	}
	for name, value := range settings.Params {
		grant.EndpointParams.Set(name, value)
	}
	var tokens oauth2.TokenSource
	renew := func() { tokens = grant.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, client)) }
	renew()
	return authorizer{renew: renew, sign: func(req *http.Request) error {
		token, err := tokens.Token()
		// The library's errors quote the response and the URL.
		if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			return fmt.Errorf("the OAuth2 token endpoint answered %d; check token_url, client_id and client_secret",
				answer.Response.StatusCode)
		}
		if err != nil {
			return errors.New("the OAuth2 token endpoint gave no token; check token_url")
		}
		token.SetAuthHeader(req)
		return nil
	}}
}

// s3Services sign the path as it is sent, and want the body's hash in a header.
var s3Services = []string{"s3", "s3-object-lambda", "s3-outposts", "s3express"}

func sigV4Signer(settings config.SigV4) (func(*http.Request) error, error) {
	if settings.AccessKeyID == "" || settings.SecretAccessKey == "" {
		return nil, errors.New("sigv4 has no keys; set access_key_id and secret_access_key, " +
			"or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	keys := credentials.Credentials{
		AccessKeyID:     settings.AccessKeyID,
		SecretAccessKey: settings.SecretAccessKey,
		SessionToken:    settings.SessionToken,
	}
	isS3 := slices.Contains(s3Services, settings.Service)
	signer := sigv4.New(func(options *v4.SignerOptions) {
		options.AddPayloadHashHeader = isS3
		options.DisableDoublePathEscape = isS3
	})
	return func(req *http.Request) error {
		if isS3 {
			// S3 checks the signature against its own spelling of the path, with all but unreserved bytes escaped.
			req.URL.RawPath = strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(req.URL.Path))
		}
		req.URL.RawQuery = strings.ReplaceAll(req.URL.RawQuery, "+", "%20") // as the signer spells a space
		req.Host = cmp.Or(req.Host, req.URL.Host)
		return signer.SignRequest(&sigv4.SignRequestInput{
			Request:     req,
			PayloadHash: hashOfBody(req),
			Credentials: keys,
			Service:     settings.Service,
			Region:      settings.Region,
		})
	}, nil
}

func hashOfBody(req *http.Request) []byte {
	hash := sha256.New()
	if req.Body != nil && req.GetBody != nil {
		body, _ := req.GetBody()   // a string in memory
		_, _ = io.Copy(hash, body) // likewise
	}
	return hash.Sum(nil)
}
