package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const afterIHDR = 33

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// claimingPNG returns a PNG whose header says that it is a square of that side.
func claimingPNG(file []byte, side uint64) []byte {
	header := append(binary.BigEndian.AppendUint64(nil, side<<32|side), file[24:29]...)
	return slices.Concat(file[:8], pngChunk("IHDR", header), file[afterIHDR:])
}

func encodeJPEG(t *testing.T, img image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, jpeg.Encode(&b, img, nil))
	return b.Bytes()
}

func app1(data []byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(data)+2)), data...)
}

// exif returns a TIFF directory whose one entry is the orientation.
func exif(order binary.AppendByteOrder, orientation uint16) []byte {
	b := order.AppendUint16([]byte{'I', 'I'}, 42)
	if order == binary.BigEndian {
		copy(b, "MM")
	}
	b = order.AppendUint16(order.AppendUint32(b, 8), 1)
	b = order.AppendUint32(order.AppendUint16(order.AppendUint16(b, 0x112), 3), 1)
	return append(order.AppendUint16(b, orientation), make([]byte, 6)...)
}

func TestAPhotoIsTurnedAsItsCameraSays(t *testing.T) {
	const w, h = 41, 30
	// These give the stored place of each pixel of the upright image.
	storedAt := map[uint16]func(x, y int) (int, int){
		1: func(x, y int) (int, int) { return x, y },
		2: func(x, y int) (int, int) { return w - 1 - x, y },
		3: func(x, y int) (int, int) { return w - 1 - x, h - 1 - y },
		4: func(x, y int) (int, int) { return x, h - 1 - y },
		5: func(x, y int) (int, int) { return y, x },
		6: func(x, y int) (int, int) { return y, h - 1 - x },
		7: func(x, y int) (int, int) { return w - 1 - y, h - 1 - x },
		8: func(x, y int) (int, int) { return w - 1 - y, x },
		9: func(x, y int) (int, int) { return x, y }, // which means nothing
	}
	asJPEG, asPNG := encodeJPEG(t, noise(w, h)), encode(t, noise(w, h))
	xmp := app1([]byte("http://ns.adobe.com/xap/1.0/\x00<x:xmpmeta xmlns:x='adobe:ns:meta/'/>"))
	inJPEG := func(tiff []byte) []byte { return app1(append([]byte("Exif\x00\x00"), tiff...)) }
	for name, c := range map[string]struct {
		file []byte
		at   int
		wrap func(tiff []byte) []byte
	}{
		"JPEG":           {asJPEG, 2, inJPEG},
		"JPEG after XMP": {asJPEG, 2, func(tiff []byte) []byte { return slices.Concat(xmp, inJPEG(tiff)) }},
		"PNG":            {asPNG, afterIHDR, func(tiff []byte) []byte { return pngChunk("eXIf", tiff) }},
		"PNG at its end": {asPNG, len(asPNG) - 12, func(tiff []byte) []byte { return pngChunk("eXIf", tiff) }},
	} {
		open := func(metadata []byte) source {
			src, err := openImage(fileWith(t, "a", slices.Concat(c.file[:c.at], metadata, c.file[c.at:])))
			require.NoError(t, err, name)
			return src
		}
		part := func(src source, area image.Rectangle) *image.NRGBA {
			img := image.NewNRGBA(area)
			src.fill(tile{image: img}, area)
			return img
		}
		stored := part(open(nil), image.Rect(0, 0, w, h))
		assert.Equal(t, image.Pt(w, h), open(c.wrap([]byte("MM damaged"))).size, name)
		for value, place := range storedAt {
			for _, order := range []binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian} {
				src, size, area := open(c.wrap(exif(order, value))), image.Pt(w, h), image.Rect(3, 5, 14, 22)
				if value >= 5 && value <= 8 {
					size = image.Pt(h, w)
				}
				want := image.NewNRGBA(area)
				for i := range area.Dx() * area.Dy() {
					x, y := area.Min.X+i%area.Dx(), area.Min.Y+i/area.Dx()
					want.Set(x, y, stored.At(place(x, y)))
				}
				what := fmt.Sprint(name, " ", order, " ", value)
				assert.Equal(t, size, src.size, what)
				assert.True(t, bytes.Equal(want.Pix, part(src, area).Pix), what)
			}
		}
	}
}

func TestAFileThatClaimsMoreThanItHoldsTakesLittleMemory(t *testing.T) {
	const side = 16384
	asPNG := claimingPNG(encode(t, image.NewNRGBA64(image.Rect(0, 0, 600, 600))), side)
	asJPEG := encodeJPEG(t, noise(64, 64))
	binary.BigEndian.PutUint32(asJPEG[bytes.Index(asJPEG, []byte{0xff, 0xc0})+5:], side<<16|side)
	withThumbnail := slices.Concat(asJPEG[:2], app1(asJPEG), asJPEG[2:len(asJPEG)-2], make([]byte, 1<<20))
	for name, file := range map[string][]byte{
		"a PNG's header":       asPNG[:afterIHDR+10],
		"half a PNG":           asPNG[:len(asPNG)/2],
		"a smaller PNG":        asPNG,
		"a PNG with no pixels": slices.Concat(asPNG[:afterIHDR], pngChunk("IEND", nil)),
		"half a JPEG":          asJPEG[:len(asJPEG)/2],
		"a smaller JPEG":       asJPEG,
		"a JPEG with no end":   withThumbnail,
	} {
		path := fileWith(t, "a", file)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := openImage(path)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "is truncated or damaged", name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20), name)
	}
}

func TestABlankImageIsNotTakenForATruncatedOne(t *testing.T) {
	blank := image.NewGray(image.Rect(0, 0, 1001, 999))
	for _, file := range [][]byte{encode(t, blank), encodeJPEG(t, blank)} {
		_, err := openImage(fileWith(t, "a", append(file, "and a trailer"...)))
		assert.NoError(t, err)
	}
}
