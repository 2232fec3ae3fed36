// Package header reads the headers that ispc 1.17 to 1.31 write.
//
// They are often not valid C, so no C parser will do. A declaration that cannot
// be read keeps its name and gets an [Unsupported] type, which matters only if
// a binding needs it.
package header

// A Header lists what one source file exports for one target.
type Header struct {
	Funcs   []Func
	Structs []Struct
	Enums   []Enum
}

// A Func is an exported function.
type Func struct {
	Name   string
	Params []Var
	Result *Type
}

// A Var is a parameter or a field. A parameter's name may be empty.
type Var struct {
	Name string
	Type *Type
}

// A Struct is a struct, or a short vector, whose one field is an array.
type Struct struct {
	Name   string
	Fields []Var
	Align  int // from an alignment attribute, or 0
	Vector bool
}

// An Enum is an enumeration. Its name is empty if it has no tag.
type Enum struct {
	Name   string
	Values []Enumerator
}

// An Enumerator is one value of an enumeration.
type Enumerator struct {
	Name  string
	Value int32
}

// A Kind is a class of types.
type Kind int

// The kinds of type.
const (
	Unsupported Kind = iota // Name says what it is, and what to use instead
	Void
	Scalar // Name is a key of Scalars
	EnumType
	StructType
	Pointer
	Reference
	Array
)

// A Type is a type as the header spells it.
type Type struct {
	Kind  Kind
	Name  string
	Elem  *Type // of a Pointer, Reference or Array
	Len   int   // of an Array
	Const bool  // an Array is const if its elements are
}

// A ScalarInfo describes a scalar type in each language.
type ScalarInfo struct {
	ISPC, Go string
	Size     int
	Integer  bool
}

// Scalars holds the scalar types by their names in a header.
var Scalars = map[string]ScalarInfo{
	"bool":     {"bool", "bool", 1, false},
	"int8_t":   {"int8", "int8", 1, true},
	"int16_t":  {"int16", "int16", 2, true},
	"int32_t":  {"int32", "int32", 4, true},
	"int64_t":  {"int64", "int64", 8, true},
	"uint8_t":  {"unsigned int8", "uint8", 1, true},
	"uint16_t": {"unsigned int16", "uint16", 2, true},
	"uint32_t": {"unsigned int32", "uint32", 4, true},
	"uint64_t": {"unsigned int64", "uint64", 8, true},
	"__fp16":   {"float16", "uint16", 2, false},
	"float":    {"float", "float32", 4, false},
	"double":   {"double", "float64", 8, false},
}
