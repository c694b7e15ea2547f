package secret

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"io"
	"os"
	"slices"
)

// constantSections are where Go's linker puts strings and the names of types, in ELF, Mach-O and PE.
var constantSections = []string{".rodata", ".data.rel.ro", "__rodata", ".rdata"}

// constantsOf returns the text among an executable's constants in lower case, or nothing if it cannot be read.
func constantsOf(executable string) []byte {
	file, err := os.Open(executable)
	if err != nil {
		return nil
	}
	defer file.Close()
	var text []byte
	for _, section := range sectionsOf(file) {
		if slices.Contains(constantSections, section.name) {
			text = appendPrintable(text, section.content)
		}
	}
	return text
}

type section struct {
	name    string
	content io.Reader
}

func sectionsOf(file io.ReaderAt) []section {
	var sections []section
	if linux, err := elf.NewFile(file); err == nil {
		for _, s := range linux.Sections {
			sections = append(sections, section{s.Name, s.Open()})
		}
	}
	if mac, err := macho.NewFile(file); err == nil {
		for _, s := range mac.Sections {
			sections = append(sections, section{s.Name, s.Open()})
		}
	}
	if windows, err := pe.NewFile(file); err == nil {
		for _, s := range windows.Sections {
			sections = append(sections, section{s.Name, s.Open()})
		}
	}
	return sections
}

// appendPrintable adds each run of printable ASCII as a line, in lower case.
// Single characters are mostly parts of addresses.
func appendPrintable(text []byte, source io.Reader) []byte {
	chunk := make([]byte, 64<<10)
	start := len(text)
	for {
		n, err := source.Read(chunk)
		for _, c := range chunk[:n] {
			switch {
			case 'A' <= c && c <= 'Z':
				text = append(text, c-'A'+'a')
			case ' ' <= c && c <= '~':
				text = append(text, c)
			case len(text)-start > 1:
				text = append(text, '\n')
				start = len(text)
			default:
				text = text[:start]
			}
		}
		if err != nil {
			return append(text, '\n')
		}
	}
}
