package secret

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"github.com/drift/drift/internal/support/stream"
)

// KeyVariable holds the key of saved recordings.
const KeyVariable = "DRIFT_RECORDING_KEY"

// ErrNoKey is wrapped by the error of FindKey when neither the variable nor the file is there.
var ErrNoKey = errors.New("there is no key")

// Key encrypts and decrypts saved recordings.
type Key struct {
	// Origin is the variable or the file that it came from.
	Origin string

	recipient age.Recipient
	identity  age.Identity
}

// KeyFile returns where the key is kept for the configuration in dir.
func KeyFile(dir string) string { return filepath.Join(dir, ".drift", "recording.key") }

// FindKey takes the key from KeyVariable, or else from the key file of the configuration in dir.
func FindKey(dir string) (*Key, error) {
	if text := strings.TrimSpace(os.Getenv(KeyVariable)); text != "" {
		return parseKey(KeyVariable, text)
	}
	name := KeyFile(dir)
	text, err := stream.ReadFile(name, stream.MiB)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; set %s to the content of %s, from the machine where it was saved",
			ErrNoKey, KeyVariable, name)
	}
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	return parseKey(name, string(text))
}

// parseKey reads an age identity, as age-keygen writes one. Any other text is a passphrase.
func parseKey(origin, text string) (*Key, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	for line := range strings.Lines(text) {
		line = strings.ToUpper(strings.TrimSpace(line))
		if !strings.HasPrefix(line, "AGE-SECRET-KEY-") {
			continue
		}
		if identity, err := age.ParseHybridIdentity(line); err == nil {
			return &Key{Origin: origin, recipient: identity.Recipient(), identity: identity}, nil
		}
		if identity, err := age.ParseX25519Identity(line); err == nil {
			return &Key{Origin: origin, recipient: identity.Recipient(), identity: identity}, nil
		}
		// The library's errors can quote a part of the key.
		return nil, fmt.Errorf("the key in %s is damaged; set %s to the whole of it", origin, KeyVariable)
	}
	recipient, recipientErr := age.NewScryptRecipient(text)
	identity, identityErr := age.NewScryptIdentity(text)
	if recipientErr != nil || identityErr != nil {
		return nil, fmt.Errorf("%s is empty; delete it, or set %s", origin, KeyVariable)
	}
	return &Key{Origin: origin, recipient: recipient, identity: identity}, nil
}

// MakeKey writes a new key file that only its owner can read and that git ignores. If another
// run has just made one, it returns that.
func MakeKey(dir string) (*Key, error) {
	name := KeyFile(dir)
	if err := writeKey(name); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("the key %s could not be made (%w); set %s instead", name, err, KeyVariable)
	}
	return FindKey(dir)
}

func writeKey(name string) error {
	identity, err := age.GenerateHybridIdentity() // post-quantum, since a committed file stays readable for good
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(name), ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, identity)
	return errors.Join(err, file.Sync(), file.Close())
}

// Encrypt returns an age file of the gzipped data. Git cannot compress it afterwards.
func (k *Key) Encrypt(data []byte) ([]byte, error) {
	var encrypted bytes.Buffer
	encrypter, err := age.Encrypt(&encrypted, k.recipient)
	if err != nil {
		return nil, err
	}
	compressor := gzip.NewWriter(encrypter)
	_, err = compressor.Write(data)
	err = errors.Join(err, compressor.Close(), encrypter.Close())
	return encrypted.Bytes(), err
}

// Decrypt undoes Encrypt, for data of at most limit bytes.
func (k *Key) Decrypt(encrypted []byte, limit stream.Size) ([]byte, error) {
	decrypter, err := age.Decrypt(bytes.NewReader(encrypted), k.identity)
	if errors.As(err, new(*age.NoIdentityMatchError)) {
		return nil, fmt.Errorf("the key in %s does not open it; set %s to the key that it was saved with",
			k.Origin, KeyVariable)
	}
	if err != nil {
		return nil, damaged(err)
	}
	decompressor, err := gzip.NewReader(decrypter)
	if err != nil {
		return nil, damaged(err)
	}
	data, err := io.ReadAll(stream.Limit(decompressor, limit, "the recording"))
	if err != nil {
		return nil, damaged(err)
	}
	return data, nil
}

func damaged(err error) error {
	return fmt.Errorf("it cannot be decrypted (%w); restore it from git, or delete it and save it again", err)
}
