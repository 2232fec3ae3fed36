// With this target every object defines the same helpers.

export uniform bool is_negative(uniform int x) { return x < 0; }

//ispcgen:len bytes n
export uniform int8 first_byte(const uniform int8 bytes[], uniform int64 n) { return bytes[0]; }
