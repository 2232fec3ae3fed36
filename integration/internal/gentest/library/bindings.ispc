#include "upstream/codec.ispc"

//ispcgen:len values,weights n
//ispcgen:len weighted 1
//ispcgen:optional weights,weighted
export uniform float total(uniform float values[], uniform float weights[], uniform int n, uniform bool * uniform weighted);

//ispcgen:len same,a,b n
//ispcgen:readonly a,b
export void compare(uniform int same[], uniform int a[], uniform int b[], uniform int n);

//ispcgen:len dst.samples,src.samples src.w*src.h
export void invert(uniform Plane dst[], uniform Plane src[]);

//ispcgen:len firsts,planes n
//ispcgen:len planes.samples max(planes.w*planes.h, 1)
export void first_samples(uniform uint8 firsts[], uniform Plane planes[], uniform int n);

//ispcgen:len f.luma.samples,f.bright f.luma.w*f.luma.h
//ispcgen:optional f,f.bright
export uniform int mark(uniform Frame * uniform f);

//ispcgen:len w.next w.room
export void put(uniform Writer &w, uniform int16 value, uniform int n);

//ispcgen:len w.next 0
export void seek(uniform Writer &w, uniform int by);

//ispcgen:len h.now,h.before n
export void advance(uniform History &h, uniform int n);

// Attach has parameters whose names generated code could take for its own.
//ispcgen:len at.samples 0
//ispcgen:len append make
export void attach(uniform Plane &at, uniform uint8 append[], uniform int make);

//ispcgen:len part.samples 0
//ispcgen:len whole.samples whole.w*whole.h
export void crop_top(uniform Plane &part, const uniform Plane &whole);

//ispcgen:len planes len
//ispcgen:len planes.samples 0
export void reverse_planes(uniform Plane planes[], uniform int len);

//ispcgen:len p.samples p.w*p.h
//ispcgen:outlen p.samples p.w*p.h
//ispcgen:optional p.samples
export void resize_plane(uniform Plane &p, uniform int w, uniform int h);

//ispcgen:optional c
export void delete_curve(uniform Curve * uniform c);
