package main

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bep/imagemeta"
)

// maxPixels bounds a decoded image, which is outside the heap, at four bytes a pixel or more.
const maxPixels = 1 << 28

// formats are those that pyramid reads, by their names in package image.
var formats = map[string]struct {
	metadata   imagemeta.ImageFormat
	checkWhole func(r io.Reader, width, height int) error
}{
	"png":  {imagemeta.PNG, checkPNG},
	"jpeg": {imagemeta.JPEG, checkJPEG},
}

func openImage(path string) (source, error) {
	f, err := os.Open(path)
	if err != nil {
		return source{}, err
	}
	defer f.Close()
	var header bytes.Buffer
	config, formatName, err := image.DecodeConfig(io.TeeReader(f, &header))
	format, known := formats[formatName]
	switch pixels := int64(config.Width) * int64(config.Height); {
	case err != nil:
		return source{}, fmt.Errorf("%s is not a readable PNG or JPEG: %w", path, err)
	case !known:
		return source{}, fmt.Errorf("%s is a %s image; convert it to PNG or JPEG", path, formatName)
	case pixels > maxPixels || pixels == 0:
		return source{}, fmt.Errorf("%s has %d × %d pixels; an image can have from 1 to %d", path, config.Width, config.Height, maxPixels)
	}
	fromStart, err := rereadable(f, &header)
	if err != nil {
		return source{}, err
	}
	var img image.Image
	if err = format.checkWhole(fromStart(), config.Width, config.Height); err == nil {
		img, _, err = image.Decode(fromStart())
	}
	if err != nil {
		return source{}, fmt.Errorf("%s is truncated or damaged: %w", path, err)
	}
	o := orientationOf(fromStart(), format.metadata)
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return source{name, o.size(img), func(t tile, _ image.Rectangle) { o.draw(t.image, img) }}, nil
}

// rereadable returns a maker of readers of all of f, whose header has been read already.
// A pipe cannot be read twice, so it is kept in memory.
func rereadable(f *os.File, header *bytes.Buffer) (func() io.ReadSeeker, error) {
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return func() io.ReadSeeker { return io.NewSectionReader(f, 0, info.Size()) }, nil
	}
	_, err := header.ReadFrom(f)
	return func() io.ReadSeeker { return bytes.NewReader(header.Bytes()) }, err
}
