//ispcgen:name HalfBits
export void to_half(uniform float x, uniform float16 &half) { half = x; }
