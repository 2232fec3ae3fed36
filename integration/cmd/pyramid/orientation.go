package main

import (
	"fmt"
	"image"
	"io"

	"github.com/bep/imagemeta"
	"github.com/gohugoio/gift"
)

// An orientation says how to show a stored image upright: mirror it, and then transpose it.
type orientation struct{ mirrorX, mirrorY, transpose bool }

// orientations are named by the values of Exif's Orientation tag.
var orientations = map[string]orientation{
	"2": {mirrorX: true},
	"3": {mirrorX: true, mirrorY: true},
	"4": {mirrorY: true},
	"5": {transpose: true},
	"6": {mirrorY: true, transpose: true},
	"7": {mirrorX: true, mirrorY: true, transpose: true},
	"8": {mirrorX: true, transpose: true},
}

// orientationOf reads an image's Exif. If that is missing or damaged, the image is shown
// as it is stored, as viewers do.
func orientationOf(r io.ReadSeeker, format imagemeta.ImageFormat) (o orientation) {
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: r, ImageFormat: format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			o = orientations[fmt.Sprint(tag.Value)]
			return imagemeta.ErrStopWalking
		},
	})
	return o
}

func (o orientation) size(stored image.Image) image.Point {
	size := stored.Bounds().Size()
	if o.transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// A croppable is any image of the standard library.
type croppable interface {
	SubImage(image.Rectangle) image.Image
}

// draw fills a part of the upright image, so that no second copy of the whole is needed.
func (o orientation) draw(part *image.NRGBA, stored image.Image) {
	r, size := part.Rect, stored.Bounds().Size()
	var filters []gift.Filter
	if o.transpose {
		r = image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	if o.mirrorX {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
		filters = append(filters, gift.FlipHorizontal())
	}
	if o.mirrorY {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
		filters = append(filters, gift.FlipVertical())
	}
	if o.transpose {
		filters = append(filters, gift.Transpose())
	}
	_ = gift.New(filters...).Draw(part, stored.(croppable).SubImage(r)) // never fails
}
