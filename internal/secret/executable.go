package secret

import (
	"bufio"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"io"
	"os"
	"slices"
)

// constantSections are where Go's linker puts strings and the names of types, in ELF, Mach-O and PE.
var constantSections = []string{".rodata", ".data.rel.ro", "__rodata", ".rdata"}

// constantsOf returns the printable text among an executable's constants, or nothing if it cannot be read.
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

// appendPrintable adds each run of printable ASCII as a line. Single characters are mostly parts of addresses.
func appendPrintable(text []byte, source io.Reader) []byte {
	buffered := bufio.NewReader(source)
	start := len(text)
	for {
		c, err := buffered.ReadByte()
		switch {
		case err != nil:
			return append(text, '\n')
		case ' ' <= c && c <= '~':
			text = append(text, c)
		case len(text)-start > 1:
			text = append(text, '\n')
			start = len(text)
		default:
			text = text[:start]
		}
	}
}
