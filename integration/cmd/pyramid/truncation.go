package main

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
)

// A decoder allocates all that a header claims before it reads a pixel, and Go cannot
// recover from running out of memory. So a file is first checked, in constant memory, to
// hold what it claims.

var errTooFewPixels = errors.New("it holds fewer pixels than its header says")

// checkPNG inflates the pixel data, and checks that there is enough of it.
func checkPNG(r io.Reader, width, height int) error {
	var header struct {
		_                [24]byte // the signature, and IHDR as far as the height
		Depth, ColorType uint8
		_                [3]byte
	}
	if err := binary.Read(r, binary.BigEndian, &header); err != nil {
		return err
	}
	channels := map[uint8]int64{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[header.ColorType]
	row := 1 + (int64(width)*channels*int64(header.Depth)+7)/8 // a filter byte and the pixels; interlacing needs more

	data := &pngData{file: bufio.NewReader(r)}
	pixels, err := zlib.NewReader(data)
	if err == nil {
		_, err = io.CopyN(io.Discard, pixels, row*int64(height))
	}
	if err == nil {
		_, err = io.Copy(io.Discard, data)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errTooFewPixels
	}
	return err
}

// pngData reads the contents of a PNG's IDAT chunks, from the checksum of IHDR up to IEND.
type pngData struct {
	file  io.Reader
	left  int64 // in this chunk
	ended bool
}

func (d *pngData) Read(p []byte) (n int, err error) {
	for d.left == 0 && !d.ended && err == nil {
		var next struct {
			_      uint32 // the checksum of the chunk before
			Length uint32
			Type   [4]byte
		}
		err = binary.Read(d.file, binary.BigEndian, &next)
		switch string(next.Type[:]) {
		case "IDAT":
			d.left = int64(next.Length)
		case "IEND":
			d.ended = true
		default:
			if err == nil {
				_, err = io.CopyN(io.Discard, d.file, int64(next.Length))
			}
		}
	}
	if d.ended {
		return 0, io.EOF
	}
	if err == nil {
		n, err = d.file.Read(p[:min(int64(len(p)), d.left)])
		d.left -= int64(n)
	}
	return n, noEOF(err)
}

// checkJPEG walks the markers to the end of the image. The size of what lies between them
// is not known without decoding it, but a block of 8 × 8 pixels takes at least a bit.
func checkJPEG(r io.Reader, width, height int) error {
	const prefix, firstRestart, startOfImage, endOfImage = 0xff, 0xd0, 0xd8, 0xd9
	file, coded := bufio.NewReader(r), int64(0)
	for last := byte(0); ; {
		b, err := file.ReadByte()
		switch {
		case err != nil:
			return noEOF(err)
		case last != prefix || b == 0 || b == prefix || b >= firstRestart && b <= startOfImage:
			coded++
		case b == endOfImage && 8*coded < int64(width)*int64(height)/64:
			return errTooFewPixels
		case b == endOfImage:
			return nil
		default: // a segment, which may hold a thumbnail with markers of its own
			var length uint16
			if err = binary.Read(file, binary.BigEndian, &length); err == nil {
				_, err = file.Discard(max(int(length)-2, 0))
			}
			if err != nil {
				return noEOF(err)
			}
		}
		last = b
	}
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
