package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/terraform"
)

// IsEngine reports whether the demo's traffic probe has started this process in the place of terraform.
func IsEngine() bool {
	return os.Getenv(apiVariable) != "" && os.Getenv(terraform.ReattachVariable) != ""
}

// Apply creates one server, through the relay that drift has put in its way.
func Apply(ctx context.Context) error {
	var relays map[string]terraform.Reattach
	if err := json.Unmarshal([]byte(os.Getenv(terraform.ReattachVariable)), &relays); err != nil {
		return fmt.Errorf("%s: %w", terraform.ReattachVariable, err)
	}
	for relay := range maps.Values(relays) {
		return createServer(ctx, relay)
	}
	return errors.New(terraform.ReattachVariable + " names no provider")
}

func createServer(ctx context.Context, relay terraform.Reattach) error {
	driver, err := terraform.Attach(ctx, relay)
	if err != nil {
		return err
	}
	defer driver.Close()
	if err := driver.Run(ctx, &provider.Call{Operation: provider.Configure}).Err; err != nil {
		return err
	}
	create := &provider.Call{Operation: provider.Create, Type: serverType, Config: []byte(`{"zone": "paris"}`)}
	return driver.Run(ctx, create).Err
}
